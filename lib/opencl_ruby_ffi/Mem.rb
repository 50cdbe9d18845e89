# frozen_string_literal: true

require_relative "internal/handle"
require_relative "internal/mistakes"

module OpenCL
  class Context
    STORAGE_OPTIONS = %i[flags host_ptr properties].freeze
    private_constant :STORAGE_OPTIONS

    private

    # The options of a call that takes only `:flags`, as a number.
    def flags!(options) = Native.flags(Mistakes.options(options, %i[flags])[:flags])

    def storage!(options)
      options = Mistakes.options(options, STORAGE_OPTIONS)
      options.merge(properties: Native.words(options[:properties])).compact
    end
  end

  # Memory that devices use: a {Buffer}, an {Image} or a {Pipe}.
  class Mem
    Queries.define(
      self, :object, "MEM_",
      nil => { Type => "type", Flags => "flags", Context => "context", pointer: "host_ptr", integer: "map_count" },
      1.1 => { integer: "offset", Mem => "associated_memobject" },
      2.0 => { boolean: "uses_svm_pointer" },
      3.0 => { ulongs: "properties" }
    )
    Queries.define(self, :gl_texture, "", nil => { integer: "gl_texture_target gl_mipmap_level" })

    # @!method size
    #   @return [Integer] in bytes

    # @!method reference_count
    #   @return [Integer]

    # @return [Platform]
    def platform = memo!(:platform) { context.platform }

    # @return [GLObjectType]
    def gl_object_type = GLObjectType.send(:reported, gl_object!.first)

    # @return [Integer]
    def gl_object_name = gl_object!.last

    # @option options [Object] :user_data for the block
    # @yield [address, user_data] once the driver has freed the memory. The block must not refer to the object.
    # @return [self]
    def set_destructor_callback(options = {}, &block) = Dispatcher.on_destruction(self, options, block)

    # Also revokes the pointers of its ended mappings, which would otherwise keep the memory.
    # @return [nil]
    def release
      @opencl_unmapped&.each_key(&:revoke)
      super
    end

    private

    # Programs go on reading a mapping after its unmap, so the pointer stays good until a release.
    def unmapped!(lease)
      (@opencl_unmapped ||= ObjectSpace::WeakMap.new)[lease] = lease if lease && !frozen?
    end

    def gl_object! = Native.gl_object(self)
    def specific! = { BUFFER => Buffer, PIPE => Pipe }.fetch(type.to_i, Image).new(self).tap { release }
    def flags_note! = flags.to_i.zero? ? "" : " (#{flags})"
    def summary! = "#{size}#{flags_note!}"
  end
end
