# frozen_string_literal: true

require "rexml/document"

# The part of the Khronos API registry (cl.xml) that this gem binds.
class Registry
  EXTENSIONS = %w[
    cl_amd_device_attribute_query cl_arm_printf cl_ext_device_fission cl_intel_accelerator
    cl_intel_advanced_motion_estimation cl_intel_device_partition_by_names cl_intel_driver_diagnostics
    cl_intel_motion_estimation cl_intel_unified_shared_memory cl_khr_command_buffer cl_khr_d3d10_sharing
    cl_khr_d3d11_sharing cl_khr_depth_images cl_khr_device_uuid cl_khr_dx9_media_sharing cl_khr_egl_event
    cl_khr_egl_image cl_khr_extended_versioning cl_khr_fp16 cl_khr_fp64 cl_khr_gl_depth_images cl_khr_gl_event
    cl_khr_gl_msaa_sharing cl_khr_gl_sharing cl_khr_icd cl_khr_initialize_memory cl_khr_integer_dot_product
    cl_khr_pci_bus_info cl_khr_priority_hints cl_khr_spir cl_khr_subgroups cl_khr_suggested_local_work_size
    cl_khr_terminate_context cl_khr_throttle_hints cl_nv_device_attribute_query cl_qcom_ext_host_ptr
    cl_qcom_ion_host_ptr
  ].freeze

  # GL sharing is an extension on paper, yet libraries export it like the core.
  EXPORTED_GL = { /GLTexture\z/ => 1.2, /(?<!E)GL(?!Context|sync)/ => 1.0 }.freeze

  SCALARS = { "int" => :int32, "int32_t" => :int32, "unsigned int" => :uint32, "uint32_t" => :uint32,
              "UINT" => :uint32, "uint64_t" => :uint64, "size_t" => :size_t, "char" => :char,
              "unsigned char" => :uchar, "void" => :void }.freeze

  # `since` is the core version, or nil for a function that is looked up by platform.
  Function = Struct.new(:name, :origin, :since, :result, :params)
  # `base` is a value of SCALARS, :address (handles, intptr_t) or :struct. `callback` holds a callback's own Params.
  Param = Struct.new(:c_type, :base, :depth, :const, :callback)

  def initialize(path)
    @root = REXML::Document.new(File.read(path)).root
    @groups = @root.get_elements("feature") +
              @root.get_elements("extensions/extension").select { EXTENSIONS.include?(_1["name"]) }
  end

  # Name without "CL_" => Integer. The C limits (CL_INT_MAX, CL_M_PI) are left to Ruby.
  def constants
    values = @root.get_elements("enums/enum").to_h { [_1["name"], _1] }
    wanted = @groups.flat_map { _1.get_elements("require") }.reject { limits?(_1) }
    wanted.flat_map { _1.get_elements("enum") }.to_h do |enum|
      [enum["name"].delete_prefix("CL_"), value_of(values.fetch(enum["name"]), values)]
    end
  end

  def functions
    commands = @root.get_elements("commands/command").to_h { [_1.text("proto/name"), _1] }
    @groups.flat_map do |group|
      group.get_elements("require/command").map { function(commands.fetch(_1["name"]), group) }
    end.uniq(&:name)
  end

  private

  def limits?(block) = block.get_elements("enum").any? { _1["name"].match?(/\ACL_(CHAR_BIT|NAN|DBL_DIG|HALF_DIG)\z/) }

  def value_of(enum, values)
    return 1 << Integer(enum["bitpos"]) if enum["bitpos"]
    return value_of(values[enum["value"]], values) if values.key?(enum["value"])

    Integer(enum["value"].sub(/\A\(\(\w+\)(?:0 (-) )?(\d)\)\z/, '\1\2'))
  end

  def function(command, group)
    name = command.text("proto/name")
    since = group["number"]&.to_f || EXPORTED_GL.find { |pattern, _| name.match?(pattern) }&.last
    result, *params = %w[proto param].flat_map { command.get_elements(_1) }.map { param(text_of(_1)) }
    Function.new(name, group["name"], since, result, params)
  end

  def text_of(element) = REXML::XPath.match(element, ".//text()").join

  def param(text)
    return Param.new(nil, nil, 0, false, text[/\)\s*\((.*)\)/, 1].split(",").map { param(_1) }) if text["CL_CALLBACK"]

    type = text.sub(/\w+(\[\d*\])?\s*\z/, "").gsub(/const|\*/, "").strip
    Param.new(type, base_of(type), text.count("*["), text.strip.start_with?("const"))
  end

  def base_of(type)
    SCALARS.fetch(type) do
      definition = typedefs[type]
      next :struct unless definition

      definition.match?(/\*|intptr_t/) ? :address : base_of(definition)
    end
  end

  def typedefs
    @typedefs ||= @root.get_elements("types/type[@category='define'][name]").to_h do |type|
      name = type.text("name")
      [name, text_of(type)[/typedef(.*?)\b#{name}\b/, 1].to_s.strip]
    end
  end
end
