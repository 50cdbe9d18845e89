# frozen_string_literal: true

module SmallBench
  # A call's number => what it does. Each method makes its inputs, and gives that lambda.
  class Jobs
    ELEMENTS = %w[make_3 read_element read_large_in_order rows_of_large_in_order write_element row_distance].freeze
    # These take the number of elements.
    SIZED = %w[axpy exp_sum select centre dot].freeze

    def initialize(library)
      @library = library
    end

    def make_3 = ->(_) { @library::DFloat[1, 2, 3] }

    def read_element
      table = random(200, 200)
      ->(call) { table[call % 200, 7] }
    end

    def read_large_in_order
      table = random(2000, 2000)
      ->(call) { table[call / 2000 % 2000, call % 2000] }
    end

    def rows_of_large_in_order
      table = random(200_000, 16)
      ->(call) { table[call % 200_000, true].min_index }
    end

    def write_element
      table = @library::DFloat.zeros(200, 200)
      ->(call) { table[call % 200, 7] = 1.5 }
    end

    def row_distance
      table = random(200, 200)
      ->(call) { ((table[call % 200, true] - table[3, true])**2).sum }
    end

    def axpy(size)
      x = random(size)
      y = random(size)
      ->(_) { ((2.5 * x) + y)[0] }
    end

    def exp_sum(size)
      x = random(size)
      ->(_) { @library::NMath.exp(x).sum }
    end

    def select(size)
      x = random(size)
      ->(_) { x[x > 0.5].size }
    end

    def centre(size)
      square = random_square(size)
      ->(_) { (square - square.mean(0))[0] }
    end

    def dot(size)
      square = random_square(size)
      ->(_) { square.dot(square)[0] }
    end

    private

    def random(*shape) = @library::DFloat.new(*shape).rand
    def random_square(size) = random(Integer.sqrt(size), Integer.sqrt(size))
  end
end
