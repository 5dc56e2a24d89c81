import { useEffect } from "react";
import { useNavigate } from "react-router";
import { SECTIONS } from "./sections";

/** `/` goes to the page's search box, and `g` with a letter to a section. */
export function useShortcuts(): void {
  const navigate = useNavigate();
  useEffect(() => {
    let previous = "";
    function onKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest("input, textarea, select, dialog");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      const section = previous === "g" && SECTIONS.find(({ shortcut }) => shortcut === event.key);
      previous = event.key;
      if (section) {
        event.preventDefault();
        void navigate(section.path);
      }
      const search = event.key === "/" && document.querySelector<HTMLElement>("input[type=search]");
      if (search) {
        event.preventDefault();
        search.focus();
      }
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [navigate]);
}
