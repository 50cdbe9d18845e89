# frozen_string_literal: true

module OpenCL
  module Arrays
    # What NumPy's names are here, for the message of a NoMethodError.
    module NumPyNames
      OF_ARRAYS = {
        T: "a.transpose", std: "a.stddev(ddof: 0)", astype: "a.cast_to(SFloat), with the type wanted", dtype: "a.class",
        tolist: "a.to_a", item: "a[0]", ravel: "a.flatten", tobytes: "a.to_binary", nbytes: "a.byte_size",
        nonzero: "a.ne(0).where", any: "mask.any?", all: "mask.all?", count_nonzero: "a.ne(0).count_true",
        take: "a[indexes]", flip: "a.reverse", matmul: "a.dot(b)", power: "a**b", argpartition: "a.top_k(k)",
        quantile: "a.percentile(100 * q)", average: "a.mean", squeeze: "a.reshape(*a.shape - [1])",
        maximum: "a.class.maximum(a, b)", minimum: "a.class.minimum(a, b)", isclose: "a.nearly_eq(b)",
        nansum: "a.sum(nan: true)", nanmean: "a.mean(nan: true)", nanmin: "a.min", nanmax: "a.max",
        arcsin: "NMath.asin(a)", arccos: "NMath.acos(a)", arctan: "NMath.atan(a)", arctan2: "NMath.atan2(a, b)"
      }.freeze
      OF_TYPES = {
        array: "DFloat[1, 2, 3] or DFloat.cast(list)", arange: "Int32.new(count).seq(first, step)",
        full: "DFloat.new(*shape).fill(value)", empty: "DFloat.new(*shape)", identity: "DFloat.eye(n)",
        zeros_like: "a.new_zeros", ones_like: "a.new_ones", full_like: "a.new_fill(value)",
        frombuffer: "SFloat.from_binary(bytes)", loadtxt: "DFloat.parse(File.read(path))",
        stack: "NArray[a, b]", rand: "DFloat.new(*shape).rand", randn: "DFloat.new(*shape).rand_norm"
      }.freeze

      class << self
        def of_array(name)
          OF_ARRAYS.fetch(name) do
            next unless NMath.singleton_methods.include?(name)

            "NMath.#{name}(#{%i[atan2 hypot ldexp].include?(name) ? "a, b" : "a"})"
          end
        end

        def error(receiver, title, name, spelling)
          message = "undefined method `#{name}' for #{title}: here it is #{spelling}"
          error = NoMethodError.new(message, name, receiver:)
          error.set_backtrace(caller(2))
          error
        end
      end
    end
    private_constant :NumPyNames

    class NArray
      class << self
        private

        def method_missing(name, *)
          spelling = NumPyNames::OF_TYPES[name] or return super
          raise NumPyNames.error(self, self, name, spelling)
        end

        def respond_to_missing?(*) = false
      end

      private

      def method_missing(name, *)
        spelling = NumPyNames.of_array(name) or return super
        raise NumPyNames.error(self, "an array of type #{self.class}", name, spelling)
      end

      # Without this, Ruby would try `to_ary` and the like by calling them, and rescue the error.
      def respond_to_missing?(*) = false
    end
  end
end
