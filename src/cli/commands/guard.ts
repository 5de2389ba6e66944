import { UserError } from "../../model/user-error.ts";
import { defineCommand } from "../command.ts";
import { warn } from "../output.ts";

export default defineCommand({
  usage: "[options] -- command...",
  options: {
    "text-only": { description: "describe images, audio and resources in text, for clients that read nothing else" },
  },
  async run({ values, positionals, trailing: [command, ...args] }) {
    if (!command || positionals.length > 0) throw new UserError("guard needs the server's command after --");
    const { guard } = await import("../../guard/guard.ts");
    return guard(command, args, { textOnly: values["text-only"] ?? false, log: (line) => warn(`guard ${line}`) });
  },
});
