// The VS Code extension: it starts `aro lsp`.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("aro").get("command");
  client = new LanguageClient("aro", "ARO", { command, args }, { documentSelector: [{ language: "aro" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
