name = "Two Shores"
supported_version = "1.14.*"
