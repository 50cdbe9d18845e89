# frozen_string_literal: true

module OpenCL
  # One block that a driver may call, and what it is to be given.
  class Callback
    class << self
      # What a block receives for `:user_data`: a pointer for memory, as FFI gave it, and anything else as it is.
      def user_data(options)
        case (data = Mistakes.options(options, %i[user_data])[:user_data])
        when nil then FFI::Pointer::NULL
        when String then FFI::MemoryPointer.from_string(data)
        else data.respond_to?(:to_ptr) ? pointer_holding(data) : data
        end
      end

      # What stands for a destroyed object: its address, in a form that cannot be used.
      def remains(handle)
        address = FFI::Pointer.new(Native.address(handle)).slice(0, 0)
        handle.is_a?(Mem) ? address : with_address(handle.class.allocate, address)
      end

      private

      def with_address(dead, address)
        %i[to_ptr pointer].each { dead.define_singleton_method(_1) { address } }
        dead
      end

      def pointer_holding(data)
        pointer = data.to_ptr
        pointer.frozen? || pointer.equal?(data) ? pointer : pointer.tap { _1.instance_variable_set(:@user_data, data) }
      end
    end

    attr_reader :block, :event_address

    # `subject` is what the block is told about; never the object whose destruction it waits for.
    def initialize(kind, block, options, subject)
      @kind = kind
      @block = block
      @user_data = Callback.user_data(options)
      @subject = subject
      @event_address = Native.address(subject) if kind == :event
    end

    def repeats? = @kind == :report

    def arguments(message)
      case @kind
      when :event then [@subject, failure || message, @user_data]
      when :report then [message.first, pointer_to(message.last), message.last.bytesize, @user_data]
      when :native then [pointer_to(message)]
      else [*@subject, @user_data]
      end
    end

    # The status of its event, if that has failed.
    def failure
      @kind == :event && Native.status(@subject).then { _1.negative? && _1 }
    rescue Error
      false # another thread has run the block, which released its event
    end

    private

    def pointer_to(bytes) = bytes.empty? ? FFI::Pointer::NULL : Native.memory(bytes)
  end
  private_constant :Callback
end
