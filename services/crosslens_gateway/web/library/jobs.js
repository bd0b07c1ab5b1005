// The latest jobs, with their progress and their failures.

import { call } from "../api.js";
import { button, byId, element } from "../dom.js";

const SHOWN = 5;
const FAILURES_SHOWN = 20;
let drawn;

/** `act` runs a call that changes a job. Returns whether any job is running. */
export async function showJobs(act) {
  const { jobs } = await call(`jobs?page_size=${SHOWN}`);
  // Drawing again would take the focus from a button, so a job that has ended is left alone.
  const cards = await Promise.all(jobs.map((job) => (job.done && drawn?.get(job.name + job.state)) || card(job, act)));
  drawn = new Map(jobs.map((job, place) => [job.name + job.state, cards[place]]));
  const list = byId("jobs");
  if (cards.length !== list.children.length) list.replaceChildren(...cards);
  cards.forEach((each, place) => each !== list.children[place] && list.children[place].replaceWith(each));
  return jobs.some((job) => !job.done);
}

async function card(job, act) {
  const { counts, progress } = job;
  const { failures = [] } =
    job.done && counts.failed ? await call(`${job.name}/failures?page_size=${FAILURES_SHOWN}`) : {};
  const action = (text, method) => button(text, () => act(() => call(`${job.name}:${method}`, { method: "POST" })));
  const more =
    counts.failed > failures.length && job.done && element("li", {}, `and ${counts.failed - failures.length} more`);
  return element(
    "div",
    { className: "card" },
    element("h3", {}, `${job.sources.join(", ") || "Refreshing"} → ${job.collection.split("/")[1]}`),
    !job.done && element("progress", { max: progress.total || 1, value: progress.finished, "aria-label": "Progress" }),
    element("p", {}, job.obstacle || (job.done ? outcome(job) : pace(progress))),
    failures.length > 0 &&
      element(
        "ul",
        {},
        failures.map(({ source, reason }) => element("li", {}, `${source}: ${reason}`)),
        more,
      ),
    job.state === "STATE_RUNNING" && action("Cancel", "cancel"),
    job.state === "STATE_CANCELLED" && action("Resume", "resume"),
    job.state === "STATE_FINISHED" && counts.failed > 0 && job.sources.length > 0 && action("Retry", "retry"),
  );
}

function outcome({ counts, state, sources }) {
  const told = Object.entries(counts)
    .filter(([, count]) => count)
    .map(([name, count]) => `${count.toLocaleString()} ${name}`);
  return (
    ({ STATE_CANCELLED: "Cancelled. ", STATE_CALLED_OFF: "Called off. " }[state] ?? "") +
    (told.join(", ") || (sources.length ? "Nothing found" : "Done"))
  );
}

export function pace({ finished, total, items_per_second: rate, seconds_left: left, training }) {
  if (training) return `Training ${training}`;
  const time = left > 90 ? `${Math.round(left / 60)} min` : `${Math.round(left)} s`;
  return `${finished.toLocaleString()} of ${total.toLocaleString()}${left ? `, ${Math.round(rate)} a second, ${time} left` : ""}`;
}
