- id: lint-plugins
  name: Lint Claude Code plugins
  entry: riegel lint_plugins
  args: [.]
  language: node
  pass_filenames: false
  files: (^|/)(\.claude-plugin|skills|agents|commands|hooks|workflows|scripts)/
