# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/compiler"
require_relative "internal/type_probe"

module OpenCL
  class Context
    # Makes a program and builds it.
    # @example
    #   program = context.build_program(Pathname("kernels/step.cl"), options: "-DSIDE=16")
    # @param source (see #create_program_with_source)
    # @option (see Program#build)
    # @yield (see Program#build)
    # @return [Program]
    # @raise [Error::BUILD_PROGRAM_FAILURE] with the compiler's log, and the lines that it is about
    def build_program(source, options = {}, &block)
      options = Mistakes.options(options, Compiler::OPTIONS)
      create_program_with_source([source].flatten.map { Compiler.load(_1, options[:options]) }).build(options, &block)
    end

    # @param source [String, Pathname, Array<String, Pathname>] OpenCL C. A file is read now, and so are the headers
    #   beside it that it includes.
    # @return [Program] not yet built
    def create_program_with_source(source)
      Native.program_from_source(self, [source].flatten.select(&:itself).map { Compiler.source(Compiler.load(_1)) })
    end

    # @param binaries [Array<String>] from {Program#binaries}, one for each device
    # @return [Array(Program, Array<Array(Device, Integer)>)] the program, and each device with its load status
    def create_program_with_binary(device_list, binaries)
      program, statuses = Native.program_from_binaries(self, device_list, binaries)
      [program, [device_list].flatten.zip(statuses)]
    end

    # @!method create_program_with_il(il)
    #   @param il [String] such as SPIR-V
    #   @return [Program]

    # @param kernel_names [String, Array<String>] from {Device#built_in_kernels}
    # @return [Program]
    def create_program_with_built_in_kernels(device_list, kernel_names)
      Native.program_from_built_ins(self, device_list, [kernel_names].flatten.join(";"))
    end

    # @param input_programs [Array<Program>] compiled programs and libraries
    # @option (see Program#build)
    # @yield (see Program#build)
    # @return [Program]
    # @raise [Error::LINK_PROGRAM_FAILURE] with the linker's log
    def link_program(input_programs, options = {}, &block)
      options = Mistakes.options(options, Compiler::OPTIONS)
      inputs = Compiler.inputs(self, input_programs)
      Compiler.notify(Native.link(self, options[:device_list], options[:options] || "", inputs), options, block)
    end
  end

  # Kernels, from source, IL or binaries.
  #
  # Once it is built, each kernel is a method: `program.axpy(queue, size, *arguments, options = {})` does what
  # {Kernel#enqueue_with_args} does.
  class Program
    Queries.define(
      self, :object, "PROGRAM_",
      nil => { Context => "context", [Device] => "devices", integer: "num_devices reference_count", string: "source",
               sizes: "binary_sizes debug_info_sizes_intel" },
      1.2 => { integer: "num_kernels" },
      2.1 => { bytes: "il" },
      2.2 => { boolean: "scope_global_ctors_present scope_global_dtors_present" }
    )
    Queries.define(
      self, :build, "PROGRAM_",
      nil => { BuildStatus => "build_status", string: "build_log", build_options: "build_options" },
      1.2 => { BinaryType => "binary_type" },
      2.0 => { integer: "build_global_variable_total_size" }
    )

    # Drivers do not all tell these two causes apart.
    NO_KERNELS = "it has no kernels: none is declared `kernel void`, or it is compiled but not linked"
    # Ruby probes any object for these, and must neither get a kernel nor be made to wait for a build.
    CONVERSIONS = %i[to_ary to_a to_str to_hash to_io to_int].freeze
    private_constant :NO_KERNELS, :CONVERSIONS

    # Compiles and links. Other threads run meanwhile. Under `ruby -w`, the compiler's warnings are shown.
    # @option options [String] :options for the compiler
    # @option options [Array<Device>] :device_list (all of the context's)
    # @option options [Object] :user_data for the block
    # @yield [program, user_data] when the compiler is done, before this returns
    # @return [self]
    # @raise [Error::BUILD_PROGRAM_FAILURE] with the compiler's log
    def build(options = {}, &block) = Compiler.run(self, Mistakes.options(options, Compiler::OPTIONS), block)

    # Compiles for {Context#link_program}.
    # @option (see #build)
    # @option options [Hash{String => Program}] :input_headers source programs, by the name that `#include` uses
    # @yield (see #build)
    # @return [self]
    # @raise [Error::COMPILE_PROGRAM_FAILURE] with the compiler's log
    def compile(options = {}, &block)
      options = Mistakes.options(options, [*Compiler::OPTIONS, :input_headers])
      headers = Hash(options[:input_headers])
      texts = Compiler.inputs(context, headers.values, headers: true)
      Compiler.run(self, options, block, headers.keys.map(&:to_s), texts)
    end

    # @return [Kernel] a new one, with arguments of its own
    # @raise [Error::INVALID_KERNEL_NAME] with the names that there are
    def create_kernel(name)
      Native.create_kernel(self, name)
    rescue Error::INVALID_KERNEL_NAME => e
      raise e.exception("#{e.message}; #{kernel_advice!(name)}"), cause: nil
    end

    # @return [Array<Kernel>]
    # @raise [Error::INVALID_VALUE] if there are none
    def kernels
      Native.create_kernels(self).tap do |all|
        OpenCL.send(:refuse, INVALID_VALUE, :kernels, "the program has no kernels, or is not linked") if all.empty?
      end
    end

    # @return [Array<String>]
    def kernel_names
      return Native.create_kernels(self).map { |one| one.name.tap { one.release } } unless Features.met?(self, 1.2)

      # NVIDIA's driver crashes if it is asked for the names of no kernels.
      Queries.once(self, :object, NUM_KERNELS, :integer).zero? ? [] : Queries.once(self, :object, KERNEL_NAMES, :names)
    end

    # @return [Array<Array(Device, String)>] the String is empty for a device that the program was not built for
    def binaries = Compiler.paired(self, Native.binaries(self, :program))

    # @return [Array<Array(Device, String)>]
    def debug_info_intel = Compiler.paired(self, Native.binaries(self, :debug_info))

    # @return [Platform]
    def platform = memo!(:platform) { context.platform }

    # @param spec_value [FFI::Struct] such as an `Int1`
    # @return [self]
    def set_specialization_constant(spec_id, spec_value, spec_size = nil)
      tap { Native.specialize(self, spec_id, spec_value, spec_size) }
    end

    # @option options [Object] :user_data for the block
    # @yield [program, user_data] once the driver has destroyed the program. The block must not refer to it.
    # @return [self]
    def set_release_callback(options = {}, &block)
      Dispatcher.on_destruction(self, Mistakes.options(options, %i[user_data]), block)
    end

    # Launches a kernel by its name, which may be that of a Ruby method, such as `hash` or `compile`.
    # Without a name, this launches the kernel named `launch`.
    # @overload launch(kernel_name, queue, global_work_size, *values, **options)
    #   @param kernel_name [Symbol, String]
    # @option (see CommandQueue#enqueue_ndrange_kernel)
    # @return [Event, CommandBuffer] the command buffer, if that stood for the queue
    # @raise [Error::INVALID_KERNEL_NAME] with the names that there are
    def launch(name, *rest)
      if name.respond_to?(:to_sym)
        create_kernel(name) unless Native.kernel?(self, name.to_sym) # raises, with the cause
        return method_missing(name.to_sym, *rest)
      end
      return method_missing(:launch, name, *rest) if Native.kernel?(self, :launch)

      raise TypeError, "launch takes a kernel's name first, not #{name.class}: #{kernel_advice!(:launch)}"
    end

    # With arguments, this launches the kernel named `release`.
    # @return [nil, Event]
    def release(*launch) = launch.empty? ? super() : method_missing(:release, *launch)

    private

    def respond_to_missing?(name, _include_all) = !CONVERSIONS.include?(name) && Native.kernel?(self, name)

    # The extension calls this for a name that is no method, unless it is a kernel's and comes with arguments.
    def missing_kernel!(name, *arguments)
      if arguments.empty? && respond_to_missing?(name, false)
        raise ArgumentError, "kernel #{name} is called with a queue, a work size and its arguments"
      end

      advice = ": #{kernel_advice!(name)}" unless arguments.empty? && (name.start_with?("to_") || released?)
      raise no_method!(name, arguments, advice)
    end

    def no_method!(name, arguments, advice)
      message = "undefined method `#{name}' for #{self.class}#{advice}"
      error = NoMethodError.new(message, name, arguments, receiver: self)
      error.set_backtrace(caller_locations(2).drop_while { _1.base_label == "method_missing" }.map(&:to_s))
      error
    end

    def kernel_advice!(name)
      return "the program is not built, or its build failed; call build first" unless built!

      names = kernel_names
      return NO_KERNELS if names.empty?

      guess = Mistakes.nearest(name, names) if names.size > 1
      "its kernels are #{names.join(", ")}#{" (did you mean #{guess}?)" if guess}"
    rescue Error::INVALID_PROGRAM_EXECUTABLE
      NO_KERNELS
    end

    def built! = build_status.any? { |_, status| status == BuildStatus::SUCCESS }

    def summary!
      built! ? kernel_names.inspect : ""
    rescue Error
      ""
    end
  end
end
