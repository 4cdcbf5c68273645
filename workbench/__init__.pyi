from workbench.api.hits import Hit as Hit
from workbench.api.judgments import load_judgments as load_judgments
from workbench.api.workbench import Workbench as Workbench
from workbench.errors import WorkbenchError as WorkbenchError
from workbench.evaluation.comparing.comparison import Comparison as Comparison
from workbench.evaluation.measuring.measures import precision_recall as precision_recall
from workbench.evaluation.measuring.scores import Scores as Scores
from workbench.judgments.model import Judgments as Judgments
from workbench.ranking.explanation import Explanation as Explanation
from workbench.settings.setting import Setting as Setting
from workbench.tuning.cross_validation import Tuning as Tuning
from workbench.tuning.grid import Grid as Grid

__version__: str
