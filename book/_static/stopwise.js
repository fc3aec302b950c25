// A table or formula that is wider than the page scrolls in its box, under a line that says so.
function cueScrolling() {
  const cues = new Map();
  const update = (content) => {
    const box = content.closest(".math, .pst-scrollable-table-container, .output") ?? content;
    let cut = false;
    for (let part = content; box.contains(part); part = part.parentElement) {
      cut ||= part.clientWidth > 0 && content.scrollWidth > part.clientWidth + 1 && scrolls(part);
    }
    if (cut && !cues.has(content)) {
      const cue = document.createElement("span");
      cue.className = "scroll-cue";
      cue.textContent = `Scroll sideways for the whole ${box.matches(".math") ? "formula" : "table"} →`;
      box.before(cue);
      cues.set(content, cue);
    } else if (!cut) {
      cues.get(content)?.remove();
      cues.delete(content);
    }
  };
  const scrolls = (part) => getComputedStyle(part).overflowX !== "visible";
  const contents = document.querySelectorAll("article :is(table, mjx-math)");
  // The article changes size with the window, and when a folded part opens.
  const observer = new ResizeObserver(() => requestAnimationFrame(() => contents.forEach(update)));
  observer.observe(document.querySelector("article") ?? document.body);
}

// A line may break after a formula, which would leave its full stop or hyphen on the next one.
function keepPunctuation() {
  for (const math of document.querySelectorAll("article span.math")) {
    const text = math.nextSibling;
    const marks = text?.nodeType === Node.TEXT_NODE && text.data.match(/^[-.,;:?)]+/);
    if (marks) {
      text.splitText(marks[0].length);
      math.append(text);
    }
  }
}

function enlargeFigures() {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = "<button>Close</button>";
  dialog.addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  for (const image of document.querySelectorAll("article img:not(a img)")) {
    const open = () => {
      dialog.querySelector("img")?.remove();
      dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
    };
    image.classList.add("enlargeable");
    image.tabIndex = 0;
    image.addEventListener("click", open);
    image.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      open();
    });
  }
}

// The search cuts its snippets from a page's source, in which a formula is still TeX.
function hideTexInSnippets() {
  if (typeof Search === "undefined") return;
  const toText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const math of page.querySelectorAll(".math")) {
      const tex = math.textContent.slice(2, -2);
      math.textContent = /[\\^_{]/.test(tex) ? "…" : tex;
    }
    page.querySelectorAll(".cell_input, .onlyprint").forEach((part) => part.remove());
    return toText(page.documentElement.outerHTML, anchor);
  };
}

document.addEventListener("DOMContentLoaded", () => {
  hideTexInSnippets();
  enlargeFigures();
});
window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  keepPunctuation();
  cueScrolling();
});
