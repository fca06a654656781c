"""How much work each part of the multilevel search gets."""

import math
from dataclasses import dataclass

from specgraph._partitioner import parameters
from specgraph._partitioner.coarsening.levels import Level
from specgraph._partitioner.parameters import BUDGET, SPECTRAL
from specgraph._partitioner.problem import Problem
from specgraph._partitioner.refinement.annealing import AnnealingParameters


@dataclass(frozen=True)
class Budget:
    """More `effort` buys more runs, longer runs and more recombination."""

    problem: Problem
    effort: float

    @property
    def coarsest_node_count(self) -> int:
        """The number of nodes on which initial partitions are made."""
        per_cluster, minimum = parameters.COARSEST_NODE_COUNT
        return max(per_cluster * self.problem.k, minimum)

    @property
    def max_stalled_rounds(self) -> int:
        """The rounds of recombination that may fail in a row."""
        return math.ceil(BUDGET.stalled_round_count * self.effort)

    @property
    def huge_cost(self) -> float:
        """The cost of a pass above which a coarse level gets less work."""
        return BUDGET.huge_cost * self.effort

    def is_large(self, level: Level) -> bool:
        """Return whether `level` gets only the runs that it cannot do without."""
        return level.pass_cost > BUDGET.large_cost * self.effort

    def affords_eigenvectors(self, level: Level) -> bool:
        """Return whether k is small enough for the eigenvectors of `level`."""
        usual, highest = SPECTRAL.cluster_counts
        by_time, by_memory = (work / level.pass_cost for work in SPECTRAL.work_range)
        max_k = min(max(usual, by_time), by_memory)
        return self.problem.k <= min(self.effort * max_k, highest)

    def affords_coarse_eigenvectors(self, level: Level) -> bool:
        """Return whether to compute eigenvectors on the coarsest level.

        With many clusters they take longer than all the rest, and grown regions do as
        well.
        """
        is_few = self.problem.k <= SPECTRAL.cluster_counts[0] * self.effort
        return is_few and self.affords_eigenvectors(level)

    def affords_fine_eigenvectors(self, level: Level) -> bool:
        """Return whether `level` is affordable, and finer than the coarsest."""
        is_fine = (
            level.graph.n > parameters.COARSEST_SIZE_MARGIN * self.coarsest_node_count
        )
        return is_fine and self.affords_eigenvectors(level)

    def count_products(self, level: Level) -> int:
        """Count the matrix products for eigenvectors."""
        if level.represented is not None and self.is_large(level):
            return SPECTRAL.gap_product_count
        return SPECTRAL.product_count

    def count_runs(self, level: Level) -> int:
        """Count the independent initial partitions."""
        run_count = 1 + (not self.is_large(level)) + 2 * self._count_spare_runs(level)
        return math.ceil(run_count * math.sqrt(self.effort))

    def count_rounds(self, level: Level) -> int:
        """Count the rounds of recombination on the level of the initial partitions."""
        if self.is_large(level):
            return round(self.effort / 3)
        count = min(
            max(BUDGET.recombination_work // level.pass_cost, 1), BUDGET.max_spare_count
        )
        return round(self.effort * (count + self._count_spare_runs(level)))

    def _count_spare_runs(self, level: Level) -> int:
        fine_cost = self.problem.preprocessed_level.pass_cost
        count = fine_cost // (BUDGET.spare_cost_ratio * level.pass_cost)
        return min(count, BUDGET.max_spare_count)

    def count_late_rounds(self, level: Level) -> int:
        """Count the rounds of recombination on a finer level."""
        count = self.effort * BUDGET.late_recombination_work / level.pass_cost
        return int(count + (self.effort - 1) / 3)

    def plan_run(self, level: Level, temperature: float) -> AnnealingParameters:
        """Return a few passes' worth of work, which cheap sweeps stretch."""
        problem, cost, is_fine = (
            self.problem,
            level.pass_cost,
            self.problem.is_fine(level),
        )
        sweep_count, pass_count, work = BUDGET.refinement
        work += problem.preprocessed_level.pass_cost // BUDGET.fine_work_divisor
        if cost > self.huge_cost and not is_fine:
            pass_count, work = 1, 0
        if level.represented is not None and is_fine:
            sweep_count, pass_count, work = BUDGET.gap_refinement
        if not temperature:
            sweep_count = BUDGET.descent_sweep_count
        return self._scale_run(temperature, sweep_count, pass_count * cost + work)

    def plan_initial_run(self, level: Level, temperature: float) -> AnnealingParameters:
        """Return the longer run that an initial partition gets."""
        sweep_count, pass_count, work = BUDGET.initial_refinement
        return self._scale_run(
            temperature, sweep_count, pass_count * level.pass_cost + work
        )

    def plan_extensions(self, level: Level) -> list[AnnealingParameters]:
        """Return ever longer runs."""
        return [
            AnnealingParameters(parameters.MEDIUM_TEMPERATURE, x, x * level.pass_cost)
            for x in BUDGET.extension_sweep_counts
        ]

    def scale_temperature(self, temperature: float) -> float:
        """Adjust `temperature` to the number of clusters."""
        reference_k, exponent = parameters.TEMPERATURE_SCALING
        return float(temperature * (reference_k / self.problem.k) ** exponent)

    def _scale_run(
        self, temperature: float, sweep_count: int, work: int
    ) -> AnnealingParameters:
        scale = math.sqrt(self.effort)
        return AnnealingParameters(
            self.scale_temperature(temperature),
            math.ceil(sweep_count * scale),
            math.ceil(work * scale),
        )
