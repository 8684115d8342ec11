// Starts `lanewright lsp` for ISPC files.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("lanewright");
  const options = {
    documentSelector: [{ language: "ispc" }],
    initializationOptions: { flags: settings.get("flags"), compileCommands: settings.get("compileCommands") },
    synchronize: {
      configurationSection: "lanewright",
      fileEvents: workspace.createFileSystemWatcher("**/{*.ispc,*.isph,*.ih,*.h,compile_commands.json}"),
    },
  };
  client = new LanguageClient("lanewright", "Lanewright", { command: settings.get("path"), args: ["lsp"] }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
