// V8 finds an access past WebAssembly's memory by catching SIGSEGV.
const { writeSync } = require("fs");

// (module (memory 1) (func (export "f") (param i32) (result i32) (i32.load (local.get 0))))
const sections = ["01060160017f017f", "03020100", "0503010001", "07050101660000"];
const code = Buffer.from(`0061736d01000000${sections.join("")}0a0901070020002802000b`, "hex");
const load = new WebAssembly.Instance(new WebAssembly.Module(code)).exports.f;

let caught = 0;
for (let page = 0; page <= 21; page++) {
  try {
    load(page << 16);
  } catch (error) {
    caught += error instanceof WebAssembly.RuntimeError;
  }
}
writeSync(1, `caught ${caught}\n`);
process.dlopen({ exports: {} }, process.argv[2]);
writeSync(1, "42\n");
