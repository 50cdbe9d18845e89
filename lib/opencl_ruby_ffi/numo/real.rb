# frozen_string_literal: true

require "monitor"

module OpenCL
  module StandIn
    # The real gems, under a private name: their Ruby files are loaded with this module as their top level.
    module Real
      # Those of numo-narray-alt and of numo-narray.
      NARRAY_EXTENSIONS = %w[numo/narray/narray numo/narray].freeze
      STAND_IN = ::Numo
      LOADING = Monitor.new

      # Numo's C code keeps the classes that it finds, so it raises the errors that the program knows.
      module Numo
        class NArray
          %i[CastError DimensionError OperationError ShapeError ValueError].each do |name|
            const_set(name, Arrays::NArray.const_get(name))
          end
        end
      end

      class << self
        # Loads Numo, unless that has been done.
        # @param user [String] what needs it
        def load_narray(user)
          LOADING.synchronize do
            next if @narray_loaded

            @narray_extension = find_extension(NARRAY_EXTENSIONS) or raise LoadError, missing(user, "numo-narray-alt")
            autoload_narray_extension unless @failure
            raise @failure if @failure

            load(find("numo/narray/extra.rb"), self)
            @narray_loaded = true
          end
        end

        # @param user [String] what needs it
        # @return [Module] the real Numo::Linalg
        def linalg(user)
          LOADING.synchronize { @linalg ||= load_linalg(user) }
        end

        # Has an extension that defines a module under the real Numo define it where the program looks.
        def share(namespace)
          outer, name = namespace.split("::")
          return if outer != "Numo" || Numo.const_defined?(name, false)

          STAND_IN.const_set(name, Module.new) unless STAND_IN.const_defined?(name, false)
          Numo.const_set(name, STAND_IN.const_get(name, false))
        end

        # Numo's C code defines its classes in whatever `::Numo` is, so it borrows that name. It must not raise: an
        # autoload that fails is run again by each thread that waited for it.
        def require_narray_extension
          Object.const_set(:Numo, Numo)
          ::Kernel.require(@narray_extension)
        rescue ScriptError, StandardError => e
          @failure = e
        ensure
          Object.const_set(:Numo, STAND_IN)
        end

        private

        # While an autoload runs, other threads that name its constant wait. So they never see the borrowed name.
        def autoload_narray_extension
          Thread.handle_interrupt(Object => :never) do
            Object.send(:remove_const, :Numo)
            Object.autoload(:Numo, File.join(__dir__, "real_autoload.rb"))
            Object.const_get(:Numo)
          end
        end

        def load_linalg(user)
          extension = find_extension(["numo/linalg/linalg"]) or raise LoadError, missing(user, "numo-linalg-alt")
          load_narray(user)
          ::Kernel.require(extension)
          Numo::Linalg.const_set(:LapackError, Arrays::Linalg::LapackError)
          # On the load path, "numo/linalg.rb" is the stand-in's.
          load("#{File.dirname(find("numo/linalg/version.rb"))}.rb", self)
          Numo::Linalg
        end

        # One whose gem is active comes before one that is only installed.
        def find_extension(features)
          files = features.map { _1 + LinkedGems::EXTENSION_SUFFIX }
          files.find { Gem.try_activate(_1) } if defined?(Gem) && files.none? { find(_1) }
          files.filter_map { find(_1) }.first
        end

        def find(file) = $LOAD_PATH.resolve_feature_path(file)&.last

        def missing(user, gem)
          "#{user} needs the gem #{gem}, also with opencl_ruby_ffi/numo. Install it, or add it to the Gemfile."
        end
      end

      private

      # The files that the real gems require would define things at the true top level. What is needed is loaded above.
      def require(_feature) = false
      def require_relative(_feature) = false
    end
  end
end
