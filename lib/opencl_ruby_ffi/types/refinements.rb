# frozen_string_literal: true

# Gives FFI pointers `read_cl_uint`, `put_array_of_size_t` and the like, for every cl_ type.
module OpenCLRefinements
  refine FFI::Pointer do
    types = OpenCL.const_get(:TYPEDEFS).flat_map { |base, names| names.map { [base, "cl_#{_1}"] } }
    types << ["uint#{8 * FFI.type_size(:size_t)}", "size_t"]
    %w[read write get put get_array_of put_array_of].each do |verb|
      types.each { |base, name| alias_method "#{verb}_#{name}", "#{verb}_#{base}" }
    end
  end
end
