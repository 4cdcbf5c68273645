from workbench.api import Hit as Hit
from workbench.api import Workbench as Workbench
from workbench.api import load_judgments as load_judgments
from workbench.errors import WorkbenchError as WorkbenchError
from workbench.evaluation.comparison import Comparison as Comparison
from workbench.evaluation.measures import precision_recall as precision_recall
from workbench.evaluation.scores import Scores as Scores
from workbench.evaluation.tuning import Grid as Grid
from workbench.evaluation.tuning import Tuning as Tuning
from workbench.judgments.model import Judgments as Judgments
from workbench.ranking.explanation import Explanation as Explanation
from workbench.settings.setting import Setting as Setting

__version__: str
