# frozen_string_literal: true

# Runs the array workloads on the default device and in each peer that is present, checks this gem's results, and
# prints the tables of docs/performance.md. Lists are separated by commas.
#
#   TABLES    rows, variants, programs, first_call, sizes
#   ROWS      those of targets.rb
#   VARIANTS  those of variants.rb
#   PEERS     those of peers.rb; may be empty
#   PYTHON    the interpreter that has the Python peers (python3)
#   LOG2      of the number of elements (23 on a CPU, else 26)
#   DURATION  the seconds for which each figure is measured (1)
require_relative "peers"
require_relative "targets"
require_relative "variants"

# The benchmark of the arrays.
module ArrayBench
  # The device is asked in another process, so that this one holds none of its memory.
  DEVICE, KIND = IO.popen([*RUBY, "-ropencl_ruby_ffi/arrays", "-e", <<~RUBY]) { _1.readlines(chomp: true) }
    device = OpenCL::Arrays.queue.device
    puts "\#{device.name}, \#{device.platform.version}", device.type.include?(OpenCL::Device::Type::CPU) ? :cpu : :gpu
  RUBY
  LOG2 = Integer(ENV.fetch("LOG2", KIND == "cpu" ? 23 : 26))
  DURATION = Float(ENV.fetch("DURATION", 1))
  VARIANTS = Variants.all(1 << LOG2)
  SIZES = (10..20).step(2).map { 1 << _1 }.freeze
  NO_DISK_CACHE = { "POCL_KERNEL_CACHE" => "0", "CUDA_CACHE_DISABLE" => "1",
                    "MESA_SHADER_CACHE_DISABLE" => "true" }.freeze

  # Markdown for the figures.
  module Text
    module_function

    def table(head, lines) = puts("", *[head, ["---"] * head.size, *lines].map { "| #{_1.join(" | ")} |" })
    def digits(number) = number >= 100 ? number.round.to_s : format("%#.3g", number)
    def verdict(ratio, limit) = "#{digits(ratio)}, #{ratio <= limit ? "met" : "**missed**"}"

    def duration(seconds)
      unit, size = { "s" => 1, "ms" => 1e-3 }.find { |_, least| seconds >= least } || ["µs", 1e-6]
      "#{digits(seconds / size)} #{unit}"
    end

    # A time, and how many times as long `longer` is than `shorter`.
    def cell(seconds, longer, shorter)
      seconds && "#{duration(seconds)}#{" (#{digits(longer / shorter)}×)" if longer && shorter}"
    end
  end

  # Each public method measures and prints one table.
  class Tables
    include Text

    def rows = compare(ArrayBench.chosen("ROWS", ROWS), peers).then { targets(_1) }
    def programs = compare(PROGRAMS, peers("numo", "cupy"))

    def variants
      peer = peers(KIND == "cpu" ? "numo" : "cupy").first
      names = ArrayBench.chosen("ROWS", ROWS)
      variants = ArrayBench.chosen("VARIANTS", VARIANTS.keys)
      columns = variants.map { variant_column(names, _1, peer) }
      table(["This gem#{" (#{peer.title}'s time as a multiple)" if peer}", *variants],
            [*names, "Peak memory"].zip(*columns))
    end

    def first_call
      runs = Array.new(3) { JSON.parse(IO.popen([NO_DISK_CACHE, *RUBY, "#{__dir__}/first_call.rb"], &:read)) }
      lines = runs[0].keys.map do |name|
        by_hand, ours = runs.map { _1[name] }.transpose.map { _1.sort[1] }
        [name, duration(by_hand), duration(ours), verdict(ours / by_hand, FIRST_CALL_LIMIT)]
      end
      table(["First call", "By hand", OURS.title, "Ratio, at most #{FIRST_CALL_LIMIT}"], lines)
    end

    def sizes
      numo = peers("numo").first or return
      names = ArrayBench.chosen("ROWS", ROWS) & LARGE
      variants = SIZES.map { { shapes: Variants.shapes(_1, Variants.order(_1)) } }
      jobs = names.product(variants).map { job(*_1, DURATION / 4) }
      ratios = seconds(numo, jobs).zip(seconds(OURS, jobs)).map { digits(_1.inject(:/)) if _1.all? }
      table(["Numo's time as a multiple, by elements", *SIZES], names.zip(ratios.each_slice(SIZES.size)).map(&:flatten))
    end

    private

    def job(row, variant, seconds = DURATION) = { row:, seconds:, **variant }
    def seconds(peer, jobs) = peer.run(jobs).map { _1["seconds"] }

    def peers(*among)
      @present ||= Hash.new { |known, peer| known[peer] = peer.present? }
      names = ArrayBench.chosen("PEERS", PEERS.map(&:name))
      PEERS.select { names.include?(_1.name) && (among.empty? || among.include?(_1.name)) && @present[_1] }
    end

    # Prints the times, and gives peer => row => this gem's time divided by the peer's.
    def compare(names, peers)
      jobs = names.map { job(_1, VARIANTS["standard"].slice(:shapes)) }
      ours, *others = [OURS, *peers].map { seconds(_1, jobs) }
      columns = others.map { |times| times.zip(ours).map { |other, own| cell(other, other, own) } }
      table(["", OURS.title, *peers.map(&:title)], names.zip(ours.map { cell(_1, nil, nil) }, *columns))
      peers.zip(others.map { ratios(names, ours, _1) }).to_h
    end

    def ratios(names, ours, others)
      names.zip(ours, others).select(&:all?).to_h { |name, own, other| [name, own / other] }
    end

    def targets(ratios)
      lines = TARGETS.fetch(KIND.to_sym).filter_map do |target|
        peer, of_rows = ratios.find { |peer, _| peer.name == target.peer }
        next unless peer && target.rows.all? { of_rows[_1] }

        [*judged(target, of_rows.slice(*target.rows)), "#{target.limit} of #{peer.title}'s"]
      end
      table(["Target", "Ratio", "At most"], lines) unless lines.empty?
    end

    def judged(target, ratios)
      rows = ratios.size > 2 ? "the rows #{target.rows.first} to #{target.rows.last}" : target.rows.join(" and ")
      mean = ratios.values.inject(:*)**(1.0 / ratios.size)
      return ["Geometric mean of #{rows}", verdict(mean, target.limit)] if target.mean

      worst, ratio = ratios.max_by(&:last)
      [ratios.one? ? rows : "Worst of #{rows} (#{worst})", verdict(ratio, target.limit)]
    end

    def variant_column(names, variant, peer)
      jobs = names.map { job(_1, VARIANTS[variant]) }
      results = OURS.run(jobs)
      others = peer ? seconds(peer, jobs) : []
      cells = results.map { _1["seconds"] }.zip(others).map { |own, other| cell(own, other, own) }
      [*cells, results.filter_map { _1["bytes"] }.max&.then { "#{_1 >> 20} MiB" }]
    end
  end

  def self.chosen(variable, all)
    names = ENV[variable]&.split(",") || all
    abort "#{variable} may hold only #{all.join(", ")}" if (names - all).any?
    names
  end
end

$stdout.sync = true
puts "#{ArrayBench::DEVICE}; 2**#{ArrayBench::LOG2} elements"
tables = ArrayBench::Tables.new
ArrayBench.chosen("TABLES", %w[rows variants programs first_call sizes]).each { tables.public_send(_1) }
abort "Failed or gave a wrong result: #{ArrayBench::Peer.failures.uniq.join(", ")}" if ArrayBench::Peer.failures.any?
