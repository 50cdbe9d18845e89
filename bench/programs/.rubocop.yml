inherit_from: ../../.rubocop.yml

# The programs are formulas, written as their users would write them.
Lint/AmbiguousOperatorPrecedence:
  Enabled: false
Naming/MethodParameterName:
  Enabled: false
Naming/BlockParameterName:
  Enabled: false
