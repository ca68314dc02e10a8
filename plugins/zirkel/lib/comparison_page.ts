/** The branch comparison: grouped bars for each branch, the winner, its margin, and a drawer for each. */
import {
  badge,
  card,
  legend,
  type Markup,
  markup,
  opens,
  page,
  type Part,
  type Series,
  swatch,
  tiles,
  verdict,
} from "#kit/report/page.ts";
import { plural } from "#kit/util/text.ts";
import { MAX_AXIS } from "./bounds.ts";
import { AXES, type branchScores, type overruled } from "./branches.ts";

type Scores = ReturnType<typeof branchScores.run>;
type Branch = Scores["winner"];

type Overrule = ReturnType<typeof overruled.run>;

const SERIES: Series[] = ["series-1", "series-4", "series-2"];
const LABELS = ["Feasibility", "Impact", "Risk"];

const STYLE = `
.branches { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .7rem; }
.branch { display: flex; flex-direction: column; gap: .3rem; padding: .7rem; text-align: center; }
.branch.winner { border: 2px solid var(--warn); }
.bars { display: flex; align-items: flex-end; justify-content: center; gap: .4rem; height: 12rem; padding-top: 1.6rem; width: 100%; border-bottom: 1px solid var(--soft); }
.bars .fill { position: relative; width: 24%; max-width: 2.6rem; border-radius: 4px 4px 0 0; }
.bars b { position: absolute; inset: -1.5rem 0 auto; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.meter { display: grid; grid-template-columns: 6rem 1fr 1.6rem; gap: .4rem; align-items: center; }
.meter .fill { display: block; height: .7rem; border-radius: 3px; }
`;

const points = (count: number): string => plural(count, "point");
const percent = (score: number): number => 100 * score / MAX_AXIS;

function standing(branch: Branch, { winner, runner_up, margin }: Scores): string {
  if (branch !== winner) {
    const gap = winner.total - branch.total;
    return gap
      ? `It is ${points(gap)} behind the winner.`
      : `It ties with the winner, which ${winner.risk < branch.risk ? "has the lower risk" : "is listed first"}.`;
  }
  return margin === null
    ? "It is the only branch."
    : margin
    ? `It leads "${runner_up}" by ${points(margin)}.`
    : `It ties with "${runner_up}", and a tie goes to the lower risk, then to the first.`;
}

function bars(branch: Branch, index: number, isWinner: boolean, isChosen: boolean): Markup {
  const columns = AXES.map((axis, at) =>
    markup`<span class="fill ${SERIES[at]}" style="height:${
      percent(branch[axis])
    }%"><b><span class="unseen">${axis} </span>${branch[axis]}</b></span>`
  );
  const label = isChosen ? badge("warn", isWinner ? "WINNER" : "CHOSEN") : isWinner && badge("none", "OVERRULED");
  return markup`<button type="button" class="branch ${isChosen && "winner"}" ${opens(`branch-${index}`)} ${
    isChosen && "data-open-first"
  }>
<span class="bars">${columns}</span><span><strong>Total ${branch.total}</strong> ${label}</span><span>${branch.name}</span></button>`;
}

function panel(branch: Branch, scores: Scores, overrule?: Overrule): Part {
  const meters = AXES.map((axis, at) =>
    markup`<div class="meter"><span>${LABELS[at]}</span><span><span class="fill ${SERIES[at]}" style="width:${
      percent(branch[axis])
    }%"></span></span><b>${branch[axis]}</b></div>`
  );
  return markup`<h2>${branch.name}</h2>${
    overrule?.branch === branch.name && markup`<h3>Why the user chose it</h3><p>${overrule.reason}</p>`
  }<h3>Why it ranks here</h3><p>${standing(branch, scores)} ${branch === scores.winner && scores.risk_note}</p>${meters}
<h3>Description</h3><p>${branch.description ?? "None was given."}</p><h3>Biggest blocker</h3><p>${
    branch.biggest_blocker ?? "None was given."
  }</p>
<h3>How the winner is chosen</h3><p>Total is Feasibility + Impact + Risk. The highest wins, and a tie goes to the lower risk. Risk is not inverted, so more risk adds points.</p>`;
}

export function comparisonPage(task: string, scores: Scores, overrule?: Overrule): string {
  const { winner, margin, risk_note } = scores;
  const scored = scores.scored.toSorted((a, b) => b.total - a.total || a.risk - b.risk);
  const chosen = overrule?.branch ?? winner.name;
  const isClose = margin !== null && margin <= 1;
  const blocker = winner.biggest_blocker?.trim();
  const result = `"${winner.name}" wins with a total of ${winner.total}. ${standing(winner, scores)}`;
  const body = [
    overrule
      ? verdict(
        "warn",
        `The user chose "${chosen}" over the winner.`,
        `Their reason: ${overrule.reason}`,
        `By the scores, ${result}`,
        risk_note,
      )
      : verdict(
        risk_note || isClose ? "warn" : "good",
        result,
        risk_note,
        isClose &&
          (blocker
            ? `That is close, so weigh its biggest blocker: ${blocker}`
            : "That is close, so compare the two before you go on."),
      ),
    tiles([["Branches", scored.length], ["Winning total", `${winner.total} of ${AXES.length * MAX_AXIS}`], [
      "Margin",
      margin ?? "none",
    ]]),
    card(
      "Scores",
      markup`<p class="soft">${task}</p>`,
      legend([...LABELS.map((label, at) => swatch(SERIES[at], label)), [
        badge("warn", overrule ? "CHOSEN" : "WINNER"),
        " outlined",
      ]]),
      markup`<div class="branches">${
        scored.map((branch, index) => bars(branch, index, branch === winner, branch.name === chosen))
      }</div>`,
    ),
  ];
  const panels = Object.fromEntries(
    scored.map((branch, index) => [`branch-${index}`, panel(branch, scores, overrule)]),
  );
  return page({
    title: "Branch comparison",
    views: [{ id: "branches", label: "Branches", body }],
    panels,
    style: STYLE,
  });
}
