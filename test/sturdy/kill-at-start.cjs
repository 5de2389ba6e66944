// Preloaded into the command. As soon as the compiler has been started, it kills one of the two processes.
const childProcess = require("node:child_process");

const { spawn } = childProcess;
childProcess.spawn = (...args) => {
  const compiler = spawn(...args);
  process.kill(process.env.KILL_COMMAND ? process.pid : compiler.pid, "SIGKILL");
  return compiler;
};
