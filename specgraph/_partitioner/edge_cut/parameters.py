"""The tuned numbers of the edge-cut partitioner.

They were chosen by randomized factorial experiments on meshes, roads and social graphs,
trading cut against time. A cost is that of one pass over a graph, in entries.
"""

# --- Division of the effort ---

# Sweeps on a level whose nodes are all on the boundary. Beyond this, recombination
# gains more for the time than longer annealing does.
SWEEPS = 4.5
# For the same reason, an effort above 1 lengthens the annealing by only this power,
# while the generations grow in proportion.
SWEEP_EXPONENT = 0.15
# Below this cost a call takes milliseconds, so the sweeps grow by up to this factor.
# Small clusters of exact size gain 10% from that.
SMALL_COST = 30_000
MAX_SMALL_FACTOR = 30
# A generation is two cycles on the input graph. The first recombination gains 1 to 2%.
GENERATIONS = 2.0
# Added in proportion to the share of boundary nodes, and for hubs. Parents then differ
# in many independent regions, so more generations keep gaining.
BOUNDARY_GENERATIONS = 1.4
HUB_GENERATIONS = 1.0
# With more clusters, runs differ little in cut, so the generations decrease.
MANY_CLUSTERS = 128
# A degree this many times the mean suggests a core and a periphery.
HUB_DEGREE = 8
# Breadth-first starts per candidate, times the root of the effort. Each costs a third
# of the V-cycle that follows.
GROWING_TRIES = 3
# A costlier graph is coarsened once and searched on a coarse level, because two
# hierarchies at a time would double the memory.
MAX_POPULATION_COST = 40_000_000
# Below this effort the same is done on a level that is this many times cheaper, which
# halves the work at no loss in cut.
LOW_EFFORT = 0.3
LOW_EFFORT_SHRINKAGE = 6
# Meshes and roads lose 0.7% if their finest level is processed once too. That is tried
# above this cost per unit of effort, and above the next for further levels and for
# bisections, which lose twice as much, ...
SHARED_COST = 150_000
SHARED_COARSE_COST = 1_000_000
# ... on graphs without hubs and below this mean degree, ...
SPARSE_DEGREE = 10
# ... and kept if the coarser level has less than this share of the cost.
SHARED_COST_SHARE = 0.5
# A shared level makes up for the cycles that it misses by annealing longer.
SHARED_SWEEP_FACTOR = 2.5

# --- Restarts on a coarse level ---

# Runs for a bisection, whose cut depends most on the initial partition.
RESTARTS = 4
# The runs decrease with this power of k, since the errors of many cuts average out.
RESTART_EXPONENT = 0.35
# The level has this many times fewer nodes than the graph, ...
RESTART_SHRINKAGE = 16
# ... but at least this many per cluster, so that its cut predicts the final one, ...
RESTART_NODES = 30
# ... and is used only if it has at most this share of the graph's cost.
MAX_RESTART_COST = 0.33
# Those runs are cheap, and noise in their cuts would spoil the selection.
RESTART_SWEEP_FACTOR = 1.5
# The best runs that are recombined. Three gain 0.6% over one.
SURVIVORS = 3

# --- Coarsening ---

# A node costs as much as this many entries, mostly in mispredicted branches.
NODE_COST = 8
# Levels shrink by a factor of 2 to 5, so this cap is never reached in practice.
MAX_LEVELS = 64
# Splitting few large nodes finds the natural cuts that label propagation has exposed.
COARSEST_NODES = 50
# A V-cycle stops at this many nodes per cluster; larger nodes could rarely move.
V_CYCLE_NODES = 10
# A coarse node may be this many times the mean size of the nodes that it contracts.
# Tight limits force contractions across natural cuts.
SIZE_FACTOR = 16
# No coarse node has more than this share of the nodes, or bisections cannot balance.
MAX_SIZE_SHARE = 0.12
# The limit on a parent's children is the former plus a third of the mean degree, up to
# the latter: in a dense graph small parents would merge few edges.
MIN_CHILDREN = 6
MAX_CHILDREN = 32
# Above this cost and below this many nodes, parents grow to that limit. It saves levels
# at no loss there, while in between it costs 0.4% in cut.
AGGRESSIVE_COST = 150_000
AGGRESSIVE_NODES = 600
# Coarsening stops at a level that keeps more than this share of the nodes.
MAX_NODE_SHARE = 0.9
# A level that keeps more than both shares of the finer one is dropped.
REDUNDANT_COST_SHARE = 0.6
REDUNDANT_NODE_SHARE = 0.2
# Coarse bounds are at least this many mean node weights from the target, without which
# tight bounds would forbid every move.
TOLERANCE = 0.6

# --- Initial partitioning ---

# A block is split once it has this many nodes. With 80, roads' cuts are far higher.
SPLIT_NODES = 12
# Blocks that small need few tries and short FM passes.
SPLIT_TRIES = 6
FM_PASSES = 4
FM_STALLED_MOVES = 12
# The share of a block's slack that is kept for its later splits.
RESERVED_SLACK = 0.2

# --- Annealing ---

# In typical cut-edge weights times the root of the node's degree. A higher start
# destroys the cuts of roads, and below the end few nodes move.
START_TEMPERATURE = 0.22
END_TEMPERATURE = 0.06
# The typical weight is a mean over this many boundary nodes, each clipped at this
# multiple of their geometric mean, so that one heavy edge does not heat the graph.
WEIGHT_SAMPLES = 256
OUTLIER_WEIGHT = 4.0
# It is capped at this multiple of the node's own mean weight, for light regions.
LOCAL_WEIGHT = 1.5
# Sweeps are cheap on a small boundary or a small level, so their number grows with
# these powers of the saving, up to the caps.
BOUNDARY_EXPONENT = 0.62
COARSE_EXPONENT = 0.45
MAX_COARSE_FACTOR = 8
MIN_SWEEPS = 2
MAX_SWEEPS = 1000
# The penalty for an overload of one mean node, in typical move costs, is STIFFNESS over
# this power of the boundary nodes per cluster. Bisections of social graphs need soft
# bounds, and small clusters need stiff ones.
STIFFNESS = 0.2
OVERLOAD_EXPONENT = 0.75
# The stiffness grows by this factor while cooling, which leaves less to rebalance.
STIFFNESS_RAMP = 5.0
# The step size of the Lagrange multipliers; with less they lag in a short run.
SHIFT_RATE = 0.4
# What a move to a cluster that is not adjacent costs extra, in temperatures. With less,
# fluctuating prices fragment paths under tight bounds; more harms social graphs.
JUMP_SURCHARGE = 5.0
# A node becomes inactive when its best move has a probability below exp(-this).
INACTIVE_MARGIN = 5.0
# All nodes are scanned after this much work per node, which bounds the scans' share.
SCAN_INTERVAL = 8
# The most neighbors that follow one move at once. It gains 1.4% on grids.
MAX_CHAIN_LENGTH = 100
# The fewest clusters that are compared to replace the cheapest one after it has grown.
MIN_CLUSTER_SCAN = 8
# Sweeps at temperature 0 under hard bounds; later ones find almost nothing.
GREEDY_SWEEPS = 2
# The most work in one kernel call, which Ctrl-C cannot interrupt.
CHECKPOINT_WORK = 20_000_000

# --- Rebalancing ---

# The growth of the stiffness per sweep, and so the error in the order of the moves. It
# accelerates every second round, to cross any range of edge weights.
REBALANCING_GROWTH = 1.4
REBALANCING_SWEEPS = 7
# Finer levels repair what is left more cheaply, but no rebalancing at all costs 1.4%.
COARSE_REBALANCING_ROUNDS = 4
# Rebalancing ends when it stops making progress, long before this cap.
MAX_REBALANCING_ROUNDS = 100
# A penalty of this many times the highest degree outweighs every gain.
HARD_PENALTY = 100.0
