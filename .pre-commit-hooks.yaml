# No file names are passed: a change to one file can make a fault in another reachable.
- id: mcp-codemod
  name: mcp-codemod
  description: Find faults in MCP servers
  entry: mcp-codemod
  language: node
  files: \.([cm]?[jt]s|[jt]sx|py)$|(^|/)(package|mcp-codemod)\.json$
  pass_filenames: false
