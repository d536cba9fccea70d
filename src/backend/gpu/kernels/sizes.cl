// The host includes this file too, so it knows how each kernel shares out its work.
enum {
  /// Every group has this many threads.
  group_threads = 256,
  /// A team of this many neighbouring threads, a warp on NVIDIA's cards, takes one row, query or pair.
  team_lanes = 32,
  group_teams = group_threads / team_lanes,
  /// A tile has this many rows and columns, and a group has a thread for each element.
  tile_side = 16,
  /// Attention goes through a head's columns in slabs of this many, so shared memory does not grow with the head.
  slab_cols = 64,
  cols_a_thread = slab_cols / tile_side,
  /// One more column spreads the rows of a slab, or of a tile of weights, over the banks of shared memory.
  slab_stride = slab_cols + 1,
  weights_stride = tile_side + 1,
  /// A group that sums down columns takes this many, which is one 32-byte read.
  strip_cols = 8
};
