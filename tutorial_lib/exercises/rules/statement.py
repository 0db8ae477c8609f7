"""States every rule by which a right result can be refused, from the task's own fields."""

from collections.abc import Iterator

from tutorial_lib.compiler.text import code_only
from tutorial_lib.exercises.cases import InputMaker, as_size
from tutorial_lib.exercises.catalogue import Exercise
from tutorial_lib.exercises.model import AGAINST_COPY, AGAINST_SOLUTION, Budget, is_time
from tutorial_lib.exercises.precedent import is_withheld, withheld_solution
from tutorial_lib.exercises.programs import ProgramTask
from tutorial_lib.exercises.rules.budgets import bans_atomics, bound_at, figure
from tutorial_lib.exercises.supervising import MAX_LAUNCHES
from tutorial_lib.exercises.wording import listed
from tutorial_lib.performance.estimate import describe_seconds

_YARDSTICKS = {AGAINST_COPY: "a copy of as many bytes", AGAINST_SOLUTION: "the solution"}
_ANY_SIZE = "The result must be right at any size that the exercise allows"
_LESSON_ON_ATOMICS = "04"


def is_for_one_thread(exercise: Exercise) -> bool:
    if is_withheld(exercise):
        return withheld_solution(exercise).is_for_one_thread
    code = code_only(exercise.text("solution.cu"))
    return bool(code) and not any(word in code for word in ("threadIdx", "blockIdx", "#include"))


def rules_of(exercise: Exercise) -> str:
    task = exercise.task
    general = _for_a_program(task) if isinstance(task, ProgramTask) else _general(exercise)
    return " ".join(["Rules:", *general, *_particular(exercise)])


def _for_a_program(task: ProgramTask) -> Iterator[str]:
    yield 'The program must print its result on a line that begins with "result:", and end with exit code 0.'
    yield f"{_ANY_SIZE}, and the GPU must do the computing."
    yield from (requirement.statement for requirement in task.requirements)


def _general(exercise: Exercise) -> Iterator[str]:
    task = exercise.task
    yield f"{_ANY_SIZE}, and for large values too."
    if not is_for_one_thread(exercise):
        yield "The threads must share the work."
    if task.launch is None:
        yield f"NumPy may help, but kernels must do the main work, in at most {MAX_LAUNCHES} launches."
    yield "An input must not change" + (", unless it is the output." if task.launch or task.in_place else ".")


def _particular(exercise: Exercise) -> Iterator[str]:
    task = exercise.task
    if task.rtol == 0 and not task.atol:
        yield "The values must be exact."
    elif task.rtol:
        yield f"The relative error must be at most {task.rtol:g}."
    if bans_atomics(task):
        ahead = f", which lesson {_LESSON_ON_ATOMICS} introduces" * (exercise.lesson < _LESSON_ON_ATOMICS)
        yield f"Do not use atomic operations, such as atomicAdd{ahead}."
    if task.instructions:
        plural = "s" * (len(task.instructions) > 1)
        yield f"The compiled kernel must contain the PTX instruction{plural} {listed(task.instructions)}."
    maker = InputMaker(task.inputs)
    for size in map(as_size, task.budget_sizes):
        limits = (_limit(budget, size) for budget in task.budgets if not is_time(budget))
        yield f"At {maker.label(size)}, {listed(limits)}."
    for budget in filter(is_time, task.budgets):
        size = as_size(task.estimate_size or ())
        most = bound_at(budget.at_most, size)
        yardstick = _YARDSTICKS.get(budget.counter)
        allowed = f"{most:g} times that of {yardstick}" if yardstick else describe_seconds(most)
        yield f"At {maker.label(size)}, the estimated time must be at most {allowed}."


def _limit(budget: Budget, size: tuple[int, ...]) -> str:
    least, most = bound_at(budget.at_least, size), bound_at(budget.at_most, size)
    bounds = [f"at least {figure(least)}"] if least else []
    if most < float("inf"):
        bounds.append(f"at most {figure(most)}" if most else "0")
    return f"{budget.counter} must be {' and '.join(bounds) or 'counted'}"
