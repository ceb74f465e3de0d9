// Starts `portent lsp`. All that the editor knows of a mod comes from there.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.FileSystemWatcher} watcher */
async function restart(watcher) {
  await deactivate();
  const command = vscode.workspace.getConfiguration("portent").get("path");
  const documentSelector = [
    { language: "portent", scheme: "file" },
    { language: "portent", scheme: "untitled" },
    { pattern: "**/*.toml", scheme: "file" },
  ];
  const options = { documentSelector, synchronize: { fileEvents: watcher } };
  client = new LanguageClient("portent", "portent", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    const message = `Could not start "${command}". Install portent, or say where it is in the setting portent.path.`;
    vscode.window.showErrorMessage(message, "Open the Setting").then((chosen) => {
      if (chosen) vscode.commands.executeCommand("workbench.action.openSettings", "portent.path");
    });
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{events,toml,exj}");
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("portent.restart", () => restart(watcher)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("portent") && restart(watcher)),
  );
  return restart(watcher);
}

async function deactivate() {
  if (client?.isRunning()) await client.dispose();
}

module.exports = { activate, deactivate };
