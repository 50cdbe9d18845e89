AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude: ["tmp/**/*", "target/**/*", "pkg/**/*", ".*/**/*", "lib/opencl_ruby_ffi/generated/*"]

Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes
# Ruby 3.3.0 cannot parse an anonymous `&` inside a block.
Naming/BlockForwarding:
  Enabled: false
# Half.unpack is ours, and has no unpack1.
Style/UnpackFirst:
  Enabled: false
# A constructor over existing memory has nothing left to do after `super`.
Lint/ReturnInVoidContext:
  Enabled: false

# 1.3.13 fixed these names and signatures.
Naming/FileName:
  Exclude: ["lib/opencl_ruby_ffi/*.rb"]
Naming/AccessorMethodName:
  Exclude: ["lib/**/*"]
Naming/MethodName:
  AllowedPatterns: ["_GL_", "_gl_texture_[23]D", "NDrange", "_[123]D"]
Naming/VariableNumber:
  Enabled: false
Style/OptionalBooleanParameter:
  Exclude: ["lib/**/*"]

# A spec's outer block and a table are as long as their rows are many.
Metrics/BlockLength:
  AllowedMethods: [describe, context, shared_examples]
  CountAsOne: [array, hash, heredoc]
Metrics/ModuleLength:
  CountAsOne: [array, hash, heredoc]
Metrics/ClassLength:
  Exclude: ["lib/opencl_ruby_ffi/info/device_queries.rb"]
Metrics/MethodLength:
  Max: 12
  CountAsOne: [array, hash, heredoc]
Metrics/AbcSize:
  Max: 27

# lib/ reopens classes to group methods by feature. `rake doc` checks that each has its text once.
Style/Documentation:
  Exclude: ["lib/**/*"]
