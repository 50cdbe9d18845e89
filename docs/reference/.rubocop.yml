inherit_from: ../../.rubocop.yml

# These files are only comments on classes that lib/ defines.
Lint/EmptyClass:
  Enabled: false
Style/Documentation:
  Enabled: false
