# frozen_string_literal: true

require_relative "internal/handle"
require_relative "info/device_queries"

module OpenCL
  # A processor that runs kernels, or a part of one.
  class Device
    # @return [::Float] such as 3.0
    def version_number = version[/OpenCL (\d+\.\d+)/, 1].to_f

    # @return [::Float] such as 1.2
    def opencl_c_version_number = opencl_c_version[/OpenCL C (\d+\.\d+)/, 1].to_f

    # @return [::Float, nil] that of the first IL listed
    def il_version_number = il_version[/\d+\.\d+/]&.to_f

    # @return [Array<::Float>]
    def spir_versions_number = spir_versions.map { _1[/\d+\.\d+/].to_f }

    # @return [Array<String>]
    def partition_properties_names = partition_properties.map(&:name)

    # @return [Array(Integer, Integer)] the two clocks at one moment, in nanoseconds
    def get_device_and_host_timer = Native.device_and_host_timer(self)

    # @return [Integer] nanoseconds
    def get_host_timer = Native.host_timer(self)

    # @param properties [Array<Integer>] a {Partition} and its values
    # @return [Array<Device>]
    def create_sub_devices(properties) = partition!(properties, false)

    # @return [Array<Device>] as many as fit, each with that many compute units
    def partition_equally(units = 1) = create_sub_devices([Partition::EQUALLY, units])

    # @return [Array<Device>] one for each count of compute units; by default, one of one
    def partition_by_counts(*counts) = create_sub_devices(listed!(Partition::BY_COUNTS, counts, 1, 0))
    alias partition_by_count partition_by_counts

    # @param domain [Integer] an {AffinityDomain}
    # @return [Array<Device>]
    def partition_by_affinity_domain(domain = AffinityDomain::NEXT_PARTITIONABLE)
      create_sub_devices([Partition::BY_AFFINITY_DOMAIN, domain])
    end

    # @return [Array<Device>] one made of the compute units with these numbers
    def partition_by_names_intel(*names) = create_sub_devices(listed!(Partition::BY_NAMES_INTEL, names, 0, -1))

    # @!group cl_ext_device_fission, the same for OpenCL 1.1

    # @return [Array<Device>]
    def create_sub_devices_ext(properties) = partition!(properties, true)

    # @return [Array<Device>]
    def partition_equally_ext(units = 1) = create_sub_devices_ext([PartitionEXT::EQUALLY_EXT, units])

    # @return [Array<Device>]
    def partition_by_counts_ext(*counts) = create_sub_devices_ext(listed!(PartitionEXT::BY_COUNTS_EXT, counts, 1, 0))

    # @return [Array<Device>]
    def partition_by_names_ext(*names) = create_sub_devices_ext(listed!(PartitionEXT::BY_NAMES_EXT, names, 0, -1))

    # @return [Array<Device>]
    def partition_by_affinity_domain_ext(domain = AffinityDomainEXT::NEXT_FISSIONABLE_EXT)
      create_sub_devices_ext([PartitionEXT::BY_AFFINITY_DOMAIN_EXT, domain])
    end

    # @!endgroup

    def to_s = name

    private

    def partition!(properties, fission)
      words = Native.words(properties) || []
      if words.first == Partition::BY_NAMES_INTEL && !words.include?(Native.words(-1).first)
        OpenCL.send(:refuse, INVALID_VALUE, :create_sub_devices, "a list of compute unit names must end with -1")
      end
      Native.partition(self, words, fission)
    end

    def summary! = "#{name} (#{Native.address(self)})"
    def listed!(scheme, numbers, default, mark) = [scheme, numbers.empty? ? default : numbers, mark]
  end
end
