export { readFile as read } from "node:fs/promises";
