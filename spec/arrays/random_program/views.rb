# frozen_string_literal: true

class RandomProgram
  # The steps that select or rearrange elements. No view repeats an element, so each can be written to.
  module Views
    private

    def view(array)
      case pick(0..7)
      when 0, 1 then transposed(array)
      when 2 then array.view("#{array}.reverse(#{pick(0...array.ndim)})")
      when 3 then array.result("#{array}.reshape(#{array.shape.reverse.join(", ")})", shape: array.shape.reverse)
      when 4 then array.view("#{array}.flatten", [array.size])
      else slice(array)
      end
    end

    def transposed(array)
      order = array.ndim > 2 ? shuffled(0...array.ndim) : [*0...array.ndim].reverse
      array.view("#{array}.transpose#{"(#{order.join(", ")})" if array.ndim > 2}", array.shape.values_at(*order))
    end

    def slice(array)
      indexes = array.shape.map { index(_1) }
      dropped = pick(0...array.ndim)
      indexes[dropped] = [pick(0...array.shape[dropped]), nil] if array.ndim > 1 && chance(0.2)
      array.view("#{array}[#{indexes.map(&:first).join(", ")}]", indexes.filter_map(&:last))
    end

    # An index into an axis, and the length that it leaves.
    def index(length)
      first = pick(0..length / 3)
      last = pick([first, 2 * length / 3].max...length)
      list = shuffled(0...length).first(5)
      pick([["true", length], ["true", length], ["#{first}..#{last}", last - first + 1], ["#{first}..", length - first],
            ["(#{first}..) % 2", (length - first + 1) / 2], ["#{last}.step(0, -1)", last + 1], [list.inspect, list.size]])
    end

    # Positions that may repeat, as a Ruby Array or as an array that is still to be computed.
    def positions(length, count)
      return Array.new(count) { pick(0...length) }.inspect if count <= 6

      "((xm::Int32.new(#{count}).seq * #{pick([1, 3, 7])} + #{pick(0..9)}) % #{length})"
    end

    def gather(array)
      axis = pick(0...array.ndim)
      count = pick([3, array.shape[axis]])
      scalar(array.along(axis, positions(array.shape[axis], count), count))
    end
  end
end
