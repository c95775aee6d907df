pytest_plugins = ["harness.plugin", "reporting", "debugger"]
