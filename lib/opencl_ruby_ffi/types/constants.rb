# frozen_string_literal: true

require_relative "../opencl_types"
require_relative "../generated/constants"

module OpenCL
  # Names that 1.3.13 has and the Khronos registry does not.
  {
    VERSION_1_0: 1, VERSION_1_1: 1, VERSION_1_2: 1, VERSION_2_0: 1, VERSION_2_1: 1, VERSION_2_2: 1,
    VERSION_MAJOR_MASK: (1 << VERSION_MAJOR_BITS) - 1, VERSION_MINOR_MASK: (1 << VERSION_MINOR_BITS) - 1,
    VERSION_PATCH_MASK: (1 << VERSION_PATCH_BITS) - 1,
    DEVICE_DEVICE_ENQUEUE_SUPPORT: DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
    DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV: 0x4007, DEVICE_PCI_BUS_ID_NV: 0x4008, DEVICE_PCI_SLOT_ID_NV: 0x4009,
    DEVICE_TOPOLOGY_TYPE_PCIE_AMD: 1,
    ME_COST_PRECISION_HEL_INTEL: ME_COST_PRECISION_HPEL_INTEL,
    CONTEXT_DRIVER_DIAGNOSTICS_INTEL: CONTEXT_SHOW_DIAGNOSTICS_INTEL,
    CONTEXT_KERNEL_PROFILING_MODES_COUNT_INTEL: 0x407A, CONTEXT_KERNEL_PROFILING_MODE_INFO_INTEL: 0x407B,
    KERNEL_IL_SYMBOLS_INTEL: 0x407C, KERNEL_BINARY_PROGRAM_INTEL: 0x407D,
    PROGRAM_DEBUG_INFO_INTEL: 0x4100, PROGRAM_DEBUG_INFO_SIZES_INTEL: 0x4101,
    KERNEL_BINARIES_INTEL: 0x4102, KERNEL_BINARY_SIZES_INTEL: 0x4103,
    MEM_ALLOC_INFO_TBD1_INTEL: 0x419E, MEM_ALLOC_INFO_TBD2_INTEL: 0x419F,
    MIGRATE_MEM_OBJECT_HOST_INTEL: MIGRATE_MEM_OBJECT_HOST,
    MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED_INTEL: MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED,
    **(0..7).to_h { ["MEM_ADVICE_TBD#{_1}_INTEL", 0x4208 + _1] }
  }.each { |name, value| const_set(name, value) }

  # The module's constants, from which each class takes its own under shorter names.
  module Constants
    NAMES = OpenCL.constants(false).map!(&:name).sort!.freeze
    VALUES = NAMES.map { OpenCL.const_get(_1) }.freeze

    # Yields those that start with `prefix`: the rest of the name, and the value.
    def self.under(prefix)
      return to_enum(:under, prefix) unless block_given?

      at = NAMES.bsearch_index { _1 >= prefix }
      while NAMES[at]&.start_with?(prefix)
        yield NAMES[at].delete_prefix(prefix), VALUES[at]
        at += 1
      end
    end
  end
  private_constant :Constants
end
