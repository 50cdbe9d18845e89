# frozen_string_literal: true

module ProgramBench
  # Program => scale => its arguments, in Ruby and in Python. The small ones suit a CPU, and the large ones a GPU.
  SIZES = {
    heat_2d: [{ n: 512, steps: 100 }, { n: 4096, steps: 100 }],
    n_body: [{ n: 500, steps: 10 }, { n: 4096, steps: 10 }],
    mandelbrot: [{ n: 512, steps: 64 }, { n: 4096, steps: 64 }],
    ising: [{ n: 256, sweeps: 50 }, { n: 2048, sweeps: 50 }],
    life: [{ n: 512, steps: 100 }, { n: 8192, steps: 100 }],
    transformer_block: [{ batch: 4, length: 64, width: 128, heads: 4, layers: 2 },
                        { batch: 32, length: 512, width: 512, heads: 8, layers: 4 }],
    mlp_training: [{ features: 96, units: 64, steps: 100 }, { features: 784, units: 256, steps: 100 }],
    recurrent_network: [{ batch: 32, width: 96, steps: 50 }, { batch: 256, width: 1024, steps: 100 }],
    top_k_search: [{ items: 30_000, queries: 32, width: 64 }, { items: 200_000, queries: 256, width: 128 }],
    conjugate_gradient: [{ n: 1500, steps: 100 }, { n: 8192, steps: 100 }],
    gram_schmidt: [{ rows: 2000, columns: 200 }, { rows: 8192, columns: 512 }],
    cholesky_columns: [{ n: 800 }, { n: 2048 }],
    correlation: [{ rows: 4000, columns: 200 }, { rows: 65_536, columns: 2048 }],
    group_means: [{ n: 3_000_000, groups: 1000 }, { n: 50_000_000, groups: 1000 }],
    floyd_warshall: [{ n: 400 }, { n: 2048 }],
    page_rank: [{ nodes: 50_000, links: 500_000, steps: 20 }, { nodes: 1_000_000, links: 20_000_000, steps: 20 }]
  }.to_h { |name, (small, large)| [name.to_s, { "small" => small, "large" => large }] }.freeze
end
