"""What has gone wrong in training, with a button that puts it right."""

import time
from dataclasses import replace

from PySide6.QtWidgets import QFrame, QWidget

from playground.analysis.diagnosis import Finding, diagnose
from playground.analysis.differences import differences
from playground.run import Scores, Snapshot
from playground.ui import theme
from playground.ui.controls.widgets import STRETCH, Glyph, Line, button, column, describe, label, row, set_kind, tool
from playground.ui.painting.number_text import number, percent
from playground.ui.state.background import Job
from playground.ui.state.workspace import Workspace

LEAST_REST = 0.5  # seconds between diagnoses during training
REST = 50  # or this many times as long as the last one took, so that they cost 2% of a core
MOST_REST = 10
PATIENCE = 3  # seconds that a finding stays after it was last found, during training
PARTS = ("Training", "Validation", "Test")


def _in_short(scores: Scores) -> str:
    return percent(scores.score) if scores.rmse is None else f"RMSE {number(scores.rmse)}"


class FindingsBar(QFrame):
    """It takes the place of the final scores, and gives them in short, so that the plane keeps its size."""

    def __init__(self, workspace: Workspace, scores: QWidget) -> None:
        super().__init__()
        self._workspace, self._scores = workspace, scores
        self.findings: list[Finding] = []
        self._last_kinds: set[str] = set()  # of the last diagnosis, shown or not
        self._dismissed: set[str] = set()
        self._place = 0
        self._generation = -1
        self._judged: Snapshot | None = None
        self._job: Job | None = None
        self._job_began = self._confirmed = 0.0
        set_kind(self, "finding")
        self.setAccessibleName("Finding")
        self.setFixedHeight(scores.minimumHeight())
        self.headline, self.evidence, self.scores = label(kind="strong"), label(wrap=True), Line("muted")
        self.evidence.setFont(theme.font(12))
        self._icons = {"failure": Glyph("alert", "danger", 20), "finding": Glyph("alert-outline", "caution", 20)}
        self._next = button("Next finding", "Show the other finding.", self._turn, kind="chip")
        self._fix = button("Fix", "", self._apply, kind="primary")
        dismiss = tool("Dismiss the finding", "Say no more of this during this run.", self._dismiss, "close")
        words = column(STRETCH, row(self.headline, (self.scores, 1), gap=14), self.evidence, STRETCH, gap=1)
        self.setLayout(row(*self._icons.values(), (words, 1), self._next, self._fix, dismiss, gap=10))
        self.setContentsMargins(16, 0, 8, 0)
        self.hide()
        workspace.ticked.connect(self._catch_up)

    def _catch_up(self) -> None:
        workspace, frame = self._workspace, self._workspace.present
        snapshot, dataset = frame.snapshot, workspace.dataset
        untried = bool(snapshot and snapshot is not self._judged and snapshot.has_untried_settings)
        if self._generation != frame.generation:
            self._generation, self._dismissed = frame.generation, set()
            self._forget()
        if untried or workspace.obstacle or not (snapshot and dataset):  # the evidence is about other settings
            self._forget()
        elif self._is_due(snapshot) and workspace.engine_progress is None:
            self._judged, self._job_began = snapshot, time.perf_counter()
            alone = replace(snapshot, timeline=())
            self._job = workspace.analyst.submit(self, lambda: diagnose(alone, dataset), self._take)
        if self.findings:
            self.scores.setText(" · ".join(f"{p} {_in_short(frame.scores[p])}" for p in PARTS if p in frame.scores))

    def _is_due(self, snapshot: Snapshot) -> bool:
        judged, workspace, page = self._judged, self._workspace, self.parentWidget()
        if not (page and page.isVisible()) or workspace.analyst.busy(self) or snapshot is judged:
            return False
        if workspace.present.playing and self._job:
            return time.perf_counter() > self._job_began + min(MOST_REST, max(LEAST_REST, REST * self._job.seconds))
        return True

    def _forget(self) -> None:
        if self._judged:
            self._workspace.analyst.cancel(self)
            self._judged, self._last_kinds = None, set()
            self._display([])

    def _take(self, findings: list[Finding]) -> None:
        """During training a finding must be found twice running to appear, and lingers, so that none flickers."""
        findings = [finding for finding in findings if finding.kind not in self._dismissed]
        kinds, now = {finding.kind for finding in findings}, time.perf_counter()
        steady, self._last_kinds = kinds == self._last_kinds, kinds
        same = kinds == {finding.kind for finding in self.findings}
        if same or not self._workspace.present.playing or (steady and now > self._confirmed + PATIENCE):
            self._confirmed = now if findings else 0
            self._display(findings)

    def _display(self, findings: list[Finding]) -> None:
        self.findings = findings
        self._scores.setVisible(not findings)
        self.setVisible(bool(findings))
        if (page := self.parentWidget()) and (layout := page.layout()):
            layout.activate()  # now, or the views would be drawn at their old size first
        if not findings:
            self._place = 0
            return
        self._place %= len(findings)
        finding = findings[self._place]
        kind = "failure" if finding.kind == "diverged" else "finding"
        set_kind(self, kind)
        for name, icon in self._icons.items():
            icon.setVisible(name == kind)
        self.headline.setText(finding.headline)
        self.evidence.setText(finding.evidence)
        self._next.setText(f"{self._place + 1} of {len(findings)}  ›")
        self._next.setVisible(len(findings) > 1)
        self._fix.setVisible(finding.fix is not None)
        if finding.fix and self._judged:
            changed = ", ".join(differences([self._judged.model.experiment, finding.fix.experiment])).lower()
            self._fix.setText(finding.fix.label)
            describe(self._fix, "Fix", f"Changes {changed}, and trains. Undo (Ctrl+Z) brings this run back.")

    def _turn(self) -> None:
        self._place += 1
        self._display(self.findings)

    def _dismiss(self) -> None:
        self._dismissed.add(self.findings[self._place].kind)
        self._display([finding for finding in self.findings if finding.kind not in self._dismissed])

    def _apply(self) -> None:
        """Always as a new run, so that undo brings back the weights as well as the settings."""
        workspace, fix = self._workspace, self.findings[self._place].fix
        assert fix
        if fix.back_to is None:
            workspace.restart(fix.experiment)
        else:
            workspace.go_back(fix.back_to, fix.experiment)
        workspace.play(True)
        workspace.fixed.emit(fix.label)
