# frozen_string_literal: true

module OpenCL
  # Under DYNAMIC_EXTENSIONS, 1.3.13 gave each object only the methods that its platform offers, and programs ask with
  # `respond_to?`. The queries' needs are in their own tables; these are the other methods'.
  module DynamicExtensions
    NEEDS = Hash.new { |needs, type| needs[type] = {} }
    Queries::ROWS.each do |row|
      [row.name, *(:"#{row.name}?" if row.boolean?)].each { NEEDS[row.owner][_1] = row.need }
    end

    usm = /cl_intel_unified_shared_memory/
    {
      Platform => { 1.2 => /\A(get_extension_function|unload_compiler)/ },
      Device => { 1.1 => /opencl_c_version_number/, 1.2 => /\A(create_sub_devices|partition_(?!.*_ext).*)\z/,
                  2.1 => /_timer\z|il_version_number/, /cl_ext_device_fission/ => /_ext\z/,
                  /cl_khr_spir\z/ => /spir_versions/, usm => /global_variable_pointer/ },
      Context => { 1.1 => /user_event/, 1.2 => /\A(create_image|create_from_gl_texture|link_program)\z|built_in/i,
                   2.0 => /pipe|svm/, 2.1 => /with_il|default_device/, 3.0 => /destructor/,
                   /cl_khr_gl_event/ => /glsync/i, /cl_khr_gl_sharing/ => /get_gl_info/,
                   /cl_khr_terminate_context/ => /terminate/, /cl_intel_accelerator/ => /accelerator/,
                   usm => /mem_.*_intel/ },
      CommandQueue => { 1.1 => /_rect\z/, 1.2 => /\Aenqueue_(fill|migrate_mem_objects)/, 2.0 => /svm_(?!migrate)/,
                        2.1 => /svm_migrate/, usm => /_intel\z/, /cl_khr_command_buffer/ => /\Arecord\z/ },
      Mem => { 1.1 => /destructor/ },
      Buffer => { 1.1 => /sub_buffer/ },
      Image => { 1.2 => /\Adesc\z/ },
      Program => { 1.2 => /\Acompile\z/, 2.2 => /\Aset_/ },
      Kernel => { 1.2 => /attributes/, 2.0 => /svm/, 2.1 => /sub_group(?!.*_khr)/, /cl_khr_subgroups/ => /_khr\z/,
                  usm => /\Aset_.*_intel/ },
      Event => { 1.1 => /\Aset_/ }
    }.each do |type, needs|
      needs.each { |need, names| type.instance_methods(false).grep(names) { NEEDS[type][_1] ||= need } }
    end

    def respond_to?(name, include_all = false)
      need = self.class.ancestors.filter_map { NEEDS.fetch(_1, {})[name.to_sym] }.first
      super && (need.nil? || Features.met?(self, need))
    end

    [Handle, Kernel::Arg].each { _1.include(self) }
  end
  private_constant :DynamicExtensions
end
