// Runs a module's `main`, whose result is the exit status. Only a failing expectation calls the C library.
const compiled = new WebAssembly.Module(require("fs").readFileSync(process.argv[2]));
const refuse = ({ name }) => [name, () => { throw new Error(`the program calls ${name}`); }];
const env = Object.fromEntries(WebAssembly.Module.imports(compiled).map(refuse));
process.exit(new WebAssembly.Instance(compiled, { env }).exports.main());
