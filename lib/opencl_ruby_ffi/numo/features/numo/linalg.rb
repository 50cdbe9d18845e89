# frozen_string_literal: true

# Stands in for the gems numo-linalg-alt and numo-linalg.
module OpenCL
  module StandIn
    adopt(:Linalg, version: "0.9.1")

    # The parts of Linalg that are left to the real gem, which is loaded when one is first used.
    module LinalgFallback
      ROW = LinkedGems::TABLE.fetch("numo/linalg/linalg")

      # Defines a module function that calls the one of that name in the real module, which the block gives.
      def self.forward(owner, name, &real)
        owner.define_method(name) do |*arguments, **keywords|
          Call.new.run(real.call.method(name), arguments, keywords)
        end
        owner.send(:module_function, name)
      end

      (ROW[:functions] - Numo::Linalg.singleton_methods).each do |name|
        forward(Numo::Linalg, name) { Real.linalg("Numo::Linalg.#{name}") }
      end

      def const_missing(name)
        return super unless ROW[:modules].include?(name)

        real = Real.linalg("Numo::Linalg::#{name}").const_get(name)
        forwarder = Module.new
        real.singleton_methods.each { |function| LinalgFallback.forward(forwarder, function) { real } }
        const_set(name, forwarder)
      end
    end
    Numo::Linalg.extend(LinalgFallback)
  end
end
