// The entry of ringside.mjs and of the offline file. In neither is there a folder, so each comes with a list of files.
import { install } from "./install.js";

const files = new Map(Object.entries(ringsideFiles));
install((name) => files.get(name));
