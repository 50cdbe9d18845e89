# frozen_string_literal: true

# The object interface reaches the driver only through the Rust core. So an example fails if it makes or calls an
# FFI::Function, unless it is tagged `:ffi` for using the raw functions or an extension function.
module WithoutFFICalls
  %i[initialize call].each do |name|
    define_method(name) do |*args, &block|
      example = RSpec.current_example
      raise "FFI::Function##{name} was called in an example not tagged :ffi" if example && !example.metadata[:ffi]

      super(*args, &block)
    end
  end

  FFI::Function.prepend(self)
end
