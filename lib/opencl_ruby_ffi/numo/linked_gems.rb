# frozen_string_literal: true

require_relative "call"
require_relative "real"

module OpenCL
  module StandIn
    # The gems whose compiled code links to the real Numo, and so knows only its arrays.
    module LinkedGems
      # The extension's require path => what is needed to call it. A gem fits if it keeps no array after a call.
      #
      # namespace: the module under which the extension defines its methods.
      # untouched: the positions of arguments that it only hands on to a callback, such as the training data.
      # functions, modules: what the stand-in for that gem leaves to it.
      TABLE = {
        "magro/magro" => { gem: "magro", namespace: "Magro" },
        "numo/optimize/optimize" => { gem: "numo-optimize", namespace: "Numo::Optimize", untouched: [3] },
        "numo/random/ext" => { gem: "numo-random", namespace: "Numo::Random" },
        "rumale/tree/ext" => { gem: "rumale-tree", namespace: "Rumale::Tree" },
        "numo/linalg/linalg" => {
          gem: "numo-linalg-alt",
          modules: %i[Blas Lapack],
          functions: %i[blas_char cho_inv cho_solve_banded cholesky_banded coshm cosm diagsvd eig_banded
                        eigh_tridiagonal eigvals_banded eigvalsh_tridiagonal hessenberg ldl logm lu_inv matrix_balance
                        orthogonal_procrustes polar qz rq schur signm sinhm sinm solve_banded solveh_banded sqrtm tanhm
                        tanm]
        }
      }.freeze
      EXTENSION_SUFFIX = ".#{RbConfig::CONFIG.fetch("DLEXT")}".freeze
      # How the names of Numo's C variables and functions start in a symbol table. macOS adds an underscore.
      NUMO_SYMBOLS = %w[numo_c na_data_type na_ndloop nary_get_ rb_mNumo].flat_map { ["\0#{_1}", "\0_#{_1}"] }.freeze

      class << self
        # Wraps the block, which loads the extension at `path`.
        # @raise [LoadError] before it is loaded, if it links to Numo and is not in the table
        def load_extension(path, &)
          return yield unless links_to_numo?(path)

          _, row = TABLE.find { |feature, _| path.end_with?("/#{feature}#{EXTENSION_SUFFIX}") }
          raise LoadError, refusal(path) unless row&.key?(:namespace)

          load_listed(row, &)
        end

        private

        def links_to_numo?(path)
          contents = File.binread(path)
          NUMO_SYMBOLS.any? { contents.include?(_1) }
        end

        def refusal(path)
          "#{path} links to Numo's C code, and cannot work on the arrays of opencl_ruby_ffi/numo. Of such gems, " \
            "only these can: #{TABLE.values.map { _1[:gem] }.join(", ")}. Leave that gem out, or replace the " \
            'require of "opencl_ruby_ffi/numo" by "opencl_ruby_ffi/arrays" and use OpenCL::Arrays beside Numo.'
        end

        def load_listed(row)
          Real.load_narray(row[:gem])
          Real.share(row[:namespace])
          loaded = yield
          wrap_namespace(Object.const_get(row[:namespace]), row.fetch(:untouched, [])) if loaded
          loaded
        end

        def wrap_namespace(namespace, untouched)
          [namespace, namespace.singleton_class].each do |owner|
            compiled_methods(owner).each { wrap(owner, _1, untouched) }
          end
          inner_modules(namespace).each { wrap_namespace(_1, untouched) }
        end

        def inner_modules(namespace)
          loaded = namespace.constants(false).reject { namespace.autoload?(_1) }
          loaded.map { namespace.const_get(_1) }.grep(Module).select { _1.name&.start_with?("#{namespace.name}::") }
        end

        # No extension of the table takes an array in `initialize`, and Ruby warns when that is removed.
        def compiled_methods(owner)
          names = owner.instance_methods(false) + owner.private_instance_methods(false) - [:initialize]
          names.reject { owner.instance_method(_1).source_location }
        end

        def wrap(owner, name, untouched)
          compiled = owner.instance_method(name)
          was_private = owner.private_method_defined?(name, false)
          owner.remove_method(name)
          owner.define_method(name) do |*arguments, **keywords|
            Call.new.run(compiled.bind(self), arguments, keywords, untouched)
          end
          owner.send(:private, name) if was_private
        end
      end
    end
  end
end
