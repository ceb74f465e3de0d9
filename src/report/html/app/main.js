// A saved page has its result in it. One that has none is served by a workbench, and asks that.

import { mount } from "#dom";
import { page } from "#page";
import { savedSource } from "#saved";
import { workbench } from "#workbench";

const [root, packed] = [document.getElementById("app"), document.getElementById("summary")];
const source = packed && (await savedSource(packed));
if (root) mount(root, source ? () => page(source) : workbench());
