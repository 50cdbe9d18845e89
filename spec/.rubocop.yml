inherit_from: ../.rubocop.yml

# A row of a table of cases reads best on one line.
Layout/LineLength:
  Max: 140
Style/NumberedParametersLimit:
  Max: 3
Metrics/AbcSize:
  Max: 40
Metrics/CyclomaticComplexity:
  Max: 9
Metrics/PerceivedComplexity:
  Max: 9
