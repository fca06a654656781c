"""Every tuned number of the constrained search, with its reason.

Work is counted in matrix entries visited. The edge-cut and community searches keep
their numbers in a module of the same name in their own directories.
"""

from fractions import Fraction
from typing import Final

# Defaults

# The automatic minimum size is an equal share over this, without and with a
# representation graph, under which one giant cluster would be too cheap.
AUTO_MIN_SIZE_DIVISORS: Final = (5, 2)
# The edge cut's automatic maximum size, in percent of an equal share. The first is the
# imbalance that METIS uses; the others are tried if explicit constraints exclude it.
AUTO_MAX_SIZE_PERCENTS: Final = (103, 115, 150, 250)
# With an explicit minimum size, only a component this many times smaller than the
# largest is kept from filling the quotas of the groups.
SMALL_COMPONENT_RATIO: Final = 10


class SMALL_CLUSTERS:
    """When the automatic minimum size gives way."""

    binding_margin = 1.02  # Annealing leaves a cluster slightly above a bound.
    chance_size_offset = (
        18  # Random graphs have sets of 2 log2(n) less this many nodes.
    )
    max_ratio = 0.5  # A set that loses more of its edges is no cluster.
    extra_set_count = 3  # Sets seen may be pieces of one cluster, or pendant trees.
    improvement = 0.6  # Chance alone seldom lowers the worst ratio to this fraction.
    set_improvement = 0.75  # A set that is not yet refined needs a wider margin.
    tree_density = 1.2  # With fewer edges for each node, a set is nearly a tree.
    tree_improvement = 0.25  # Such sets are well separated by chance.


# Preprocessing

# From this much work per pass on, it pays to load or compile the kernels.
COMPILE_THRESHOLD: Final = 1200
# The edge-cut search's first contraction is as local as a renumbering, up to this size.
MIN_EDGE_RENUMBERING_SIZE: Final = 200_000
# The work of visiting a node, apart from its edges.
NODE_VISIT_COST: Final = 8
# Penalties are scaled as if no edge weighed more than 30 times the 97th percentile, or
# else one heavy edge would make every bound rigid.
HEAVY_EDGE: Final = (0.97, 30)
WEIGHT_SAMPLE_SIZE: Final = 10_000

# Counting

# Up to this many clusters times groups, the integer program may also choose the sizes
# for rounding, without and with rare groups. Beyond it, it is slow and seldom beats the
# search for sizes.
MAX_FREE_SIZE_CELLS: Final = (200, 40)
# The most classes times clusters for the linear relaxation, and for branching with free
# and with fixed cluster sizes. The solver takes about a second at each.
MAX_RELAXATION_VARIABLES: Final = 30_000
MAX_PROGRAM_VARIABLES: Final = (600, 3000)
MAX_PROGRAM_BRANCHES: Final = 300
MAX_PROGRAM_RADIUS: Final = 8  # Around the relaxation's solution, in nodes.
# Refinement follows, so the program's moves need not be the fewest.
PROGRAM_OPTIMALITY_GAP: Final = 0.5
# A rounded balance this near to the strict one is not worth pinning the sizes for.
SUFFICIENT_BALANCE_MARGIN: Final = Fraction(1, 100)


class SIZE_SEARCH:
    """The choice of cluster sizes for rounding; each part takes some milliseconds."""

    enumerated_cells = 200_000
    cells_per_step = 10_000
    step_count = 200
    ranked_cells = 20_000
    trial_count = 24  # More than the size vectors of a dozen nodes.


def count_rounding_trials(cell_count: int, attribute_count: int) -> int:
    """Return how many sizes and sets of groups to try; a program is slower."""
    budget = 20_000 if attribute_count == 1 else 400
    return min(budget // max(cell_count, 1) + 1, 200)


# Coarsening

MAX_LEVEL_COUNT: Final = 40
# Up to this many columns, rows add up faster in a dense table than by a sparse product.
MAX_DENSE_ROW_WIDTH: Final = 8
# A coarse node may be this many times the mean size on the coarsest level.
COARSE_NODE_SIZE_RATIO: Final = 3
# Another level would overshoot the target from this near it.
COARSEST_SIZE_MARGIN: Final = 1.5
# A level that keeps more of the nodes costs more than it gains.
MAX_SHRINK_RATIO: Final = 0.9
# A huge level is skipped if it keeps more than this fraction of the work.
SKIPPED_LEVEL_RATIO: Final = 0.6


class SUBSTITUTE_LEVEL:
    """When a coarser level can be partitioned in place of a finer one, as on meshes."""

    min_cost = 50_000  # Below it, Python's overhead outweighs a level's own work.
    size_divisor = 30  # No node may be more than this part of a cluster.
    cost_ratio = 0.45
    weight_ratio = 0.75
    nodes_per_cluster = 20


# Initial partitioning

# Initial partitions are made on so many nodes per cluster, and at least the second.
COARSEST_NODE_COUNT: Final = (8, 32)
# Sets that lose more of their edges are of no use, and ranking them is not free.
MAX_PEELED_RATIO: Final = 0.6
# Refinement lowers a peeled partition's estimate by at most about this factor.
PEELING_MARGIN: Final = 1.5
MAX_MATCHING_CELLS: Final = 4_000_000


class BALANCE:
    """The balanced search. Capacities are multiples of an equal share."""

    imbalance = 0.03
    max_capacity_ratio = 2.5  # Above it, upper bounds seldom trap the search.
    tight_capacity_ratio = 1.12  # Below it, all clusters end up near an equal share.
    min_lower_ratio = 0.85  # Likewise for lower bounds.
    remaining_effort = 0.6  # For the general search, after the edge-cut search.
    # An edge-cut partition that violates other bounds by fewer of the nodes is kept.
    max_violation_fraction = 0.005
    max_cell_count = 1_000_000


class SPECTRAL:
    """Initial partitions from eigenvectors."""

    product_count = 40
    gap_product_count = 16  # On a large level, where the gap's penalty triples each.
    faint_product_count = 24  # Half as many often miss faint structure.
    # They cost k² for each node. Small levels afford more clusters than the first, and
    # on huge ones memory runs out first.
    cluster_counts = (32, 128)
    work_range = (5e6, 5e8)
    max_constraint_count = 16  # More groups slow the projector, and gain nothing.
    min_points_per_centroid = 30  # With fewer, k-means has no noise to average out.
    kmeans_restart_count = 3
    kmeans_tolerance = 0.05  # Refinement follows.
    max_hub_ratio = 4
    regularization = 0.7  # In mean degrees; it moves pendant trees out of the spectrum.
    power_iteration_count = 12
    norm_margin = 1.3  # The power method estimates from below.


class ROUTING:
    """Paths that connect the fixed and linked nodes of a cluster."""

    own_node_cost = 0.2  # Paths prefer the cluster's own nodes.
    congestion_factor = 2.5  # A contested node soon costs more than a detour.
    max_round_count = 30  # After that, another initial partition is more promising.
    max_work = 10_000_000  # Each round searches the whole graph.


# Diagnosis


class DIAGNOSIS:
    """Signs that a partition has missed some structure."""

    max_peeling_rounds = 12
    random_cut_margin = 0.7  # A search falls short of the best cut, and degrees vary.
    low_cut = 0.25  # No random graph has a lower one.
    erasable_size = 1000  # Smaller clusters survive coarsening, however faint.


class CLARITY:
    """Thresholds on `compute_clarity`."""

    near_chance = 1.45  # Below it, all communities may have been missed.
    clear = 1.9  # Below it, some may have been.
    objective_discount = 0.9  # The objective flatters small clusters a little.


# Refinement

# Temperatures, as fractions of how much a node's connections vary by chance. The first
# keeps small clusters intact, the second lets boundaries move, the third forgets them.
LOW_TEMPERATURE: Final = 0.08
MEDIUM_TEMPERATURE: Final = 0.16
HIGH_TEMPERATURE: Final = 0.4
# They are for k=10, and fall with this power of k: small clusters dissolve sooner.
TEMPERATURE_SCALING: Final = (10, 0.15)
# A node is inactive, until a neighbor moves, once its best move costs this much noise.
DEACTIVATION_NOISE_RATIO: Final = 4.0
# Sweeps over all nodes, active or not, get one part in so many of the work.
FULL_SWEEP_WORK_DIVISOR: Final = 3
# A sweep that moves fewer than one node in so many ends a run.
NODES_PER_FINAL_MOVE: Final = 2000
# On a coarse level and on the finest, which must really satisfy the bounds.
CLOSING_SWEEP_COUNTS: Final = (5, 30)
# Their most passes and extra work, which only hopeless violations reach.
MAX_CLOSING_WORK: Final = (20, 20_000_000)
# Ctrl-C cannot interrupt a kernel.
WORK_PER_KERNEL_CALL: Final = 20_000_000
# More partners seldom find a better swap.
SWAP_PARTNER_COUNT: Final = 12
# In larger clusters a random partner is of no use.
MAX_SWAP_CLUSTER_SIZE: Final = 48
# Swaps end after this multiple of a run's work, or else closing sweeps could take
# hundreds of passes.
MAX_SWAP_WORK_RATIO: Final = 2
REBALANCING_PASS_COUNT: Final = 20  # The budget for its swaps.
# A longer search for a path that keeps a cluster connected seldom finds one.
MAX_DETOUR_WORK: Final = 500

# What a sweep multiplies the weight of a violated bound by, and of a satisfied one.
COOLING_WEIGHT_FACTORS: Final = (1.4, 0.8)
CLOSING_WEIGHT_FACTORS: Final = (2.0, 1.0)
# A weight stays above this fraction of its first estimate, so that it recovers quickly.
MIN_WEIGHT_FRACTION: Final = 0.1
# The lowest weight over a repair's cost: usually, and if no move may violate a bound.
MIN_WEIGHT_RATIOS: Final = (1e-6, 1e3)
# The highest weight over a repair's cost. Only a strict run may outweigh any edge,
# since other runs pass their weights on.
MAX_WEIGHT_RATIOS: Final = (1e4, 1e12)
# The quadratic penalty equals the linear one at this fraction of the cluster's size.
QUADRATIC_PENALTY_SCALE: Final = 0.05
# What repairing one node of violation costs, in `cut_unit` over the cluster's size.
# Finer levels repair a size at a boundary, but may have to fetch a group's members.
FINEST_REPAIR_COST: Final = 2
COARSE_SIZE_REPAIR_COST: Final = 0.2
# A coarse level tolerates this part of a mean node, times the bounds' tightness, but at
# most a fraction of the limit.
COARSE_TOLERANCE: Final = 0.25
MIN_TOLERANCE_TIGHTNESS: Final = 0.3
MAX_RELATIVE_TOLERANCE: Final = 0.03

# How many times more an excess gap costs than the cut.
GAP_COST: Final = 100
GAP_REPAIR_MARGIN: Final = 0.01  # Even the least excess takes whole moves to repair.
MIN_GAP_WEIGHT_RATIO: Final = 1e-5
# The first weight of a neighbor bound or of the move limit, in mean degrees.
TERM_WEIGHT: Final = 0.3
MIN_NEIGHBOR_WEIGHT: Final = 0.1
# Neighbor bounds are many, so their weights fall slowly, or some would always fail.
NEIGHBOR_WEIGHT_DECAY_EXPONENT: Final = 0.2
# While moves are minimized, the cut only breaks ties.
CUT_WEIGHT_BESIDE_MOVES: Final = 0.05


class TIGHT_CLUSTERS:
    """Cluster sizes at which single moves are not enough."""

    max_mean_size = 32
    max_size_range = 2


# The multilevel search


class BUDGET:
    """The work of the multilevel search at an effort of 1."""

    large_cost = 1_000_000  # Such a level gets only the runs that it needs.
    huge_cost = 4_000_000  # Above it coarse levels are skimped, at about 1% of the cut.
    stalled_round_count = 1.5
    recombination_work = 100_000
    late_recombination_work = 30_000  # On finer levels it costs more and gains less.
    max_spare_count = 3
    spare_cost_ratio = 10  # Runs are nearly free on a level this much cheaper.
    min_round_gain = 0.001
    # The sweeps, the passes and the extra work of a run.
    refinement = (40, 3, 50_000)
    initial_refinement = (150, 20, 1_000_000)  # The coarsest level decides the most.
    gap_refinement = (60, 4, 2_500_000)  # The gap falls everywhere, not at boundaries.
    descent_sweep_count = 3
    fine_work_divisor = 5  # Each level may also use this part of a pass over the graph.
    extension_sweep_counts = (10, 20, 30, 30, 30)  # The first shows if they are of use.
    min_extension_gain = 0.01
    recombination_nodes_per_cluster = 4


class ITERATION:
    """The iterated search under tight or nonlinear constraints, at an effort of 1."""

    total_work = 250_000_000  # About half a second on two cores.
    tight_total_work = 70_000_000  # Where only the sizes are tight.
    # Feasibility is worth more rounds than a lower cut, even on a large graph.
    infeasible_work_factor = 4
    min_infeasible_round_count = 3
    run_work = 2_000_000  # In a shorter run, Python's overhead dominates.
    run_pass_count = 40  # Weights need dozens of sweeps to adapt.
    large_run_pass_count = 4  # There, only boundaries move.
    max_run_pass_count = 2000  # Further sweeps gain less than restarts do.
    temperatures = (0.14, 0.36)  # Each run draws one, since graphs differ in the best.
    min_swap_pass_count = 250  # A sweep with swaps costs dozens of passes.
    population_size = 8  # Restarts for more would leave too few rounds to recombine.
    stalled_round_count = 20
    # Small graphs first get short interpreted rounds, which suffice if enough agree.
    interpreted_round_count = 4
    interpreted_pass_count = 40
    agreement_count = 4


class DENSE:
    """The search on small graphs."""

    step_entries = 9000  # Up to this many numbers, a step's time is NumPy's overhead.
    max_batch_size = 8  # The cost grows as its square.
    min_population = 4
    initial_copy_divisor = 8
    violation_cost = 0.7  # Of a node that must still move, in ranking initial labels.
    gap_cost = 2
    size_cap_count = 3
    leak = 0.08  # It makes the Laplacian invertible, and keeps potentials local.
    group_stiffness = 5
    gap_stiffness = (1, 30)  # Under a limit, and when the lowest gap is the objective.
    bound_weight_factors = (0.8, 3.0)
    gap_weight_factors = (0.8, 1.3)
    gap_objective_share = 0.3  # About the gap that is left when it is minimized.
    min_objective = 0.01  # Weights must be positive where the cut is 0.
    max_tenure = 4
    stalled_step_divisor = 4
    stalled_step_exponent = 0.35  # While one problem improves, all go on.
    priority_ratio = 1e4  # Of violations over the gap, and of the gap over the cut.
    max_swap_cluster_size = 8  # Larger clusters get by with single moves.
    swap_steps_per_node = 6


# The most partitions times nodes times clusters. Any k on ten nodes is within it.
MAX_EXHAUSTIVE_ENTRIES: Final = 2_200_000
MAX_EXHAUSTIVE_NODES: Final = 17
# A reference shared by more bounds is read from a snapshot, so that the cost of a move
# does not grow with the number of groups.
MAX_EXACT_BOUND_COUNT: Final = 65
