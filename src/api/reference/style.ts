export const REFERENCE_STYLE = `
:root { color-scheme: light dark; --line: #8884; --tint: #8881; --link: light-dark(#0b5cad, #7db8f5); }
body { margin: 0; font: 15px/1.55 system-ui, sans-serif; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
nav { padding: 0 1.25rem 2rem; font-size: 14px; }
nav h2 { margin: 1.25rem 0 0.25rem; font-size: inherit; }
nav > a { display: block; padding: 0.1rem 0; }
main { max-width: 56rem; padding: 0.5rem 1.5rem 4rem; }
main h2 { margin: 3rem 0 0; }
section { margin-top: 1.5rem; border-top: 1px solid var(--line); overflow-x: auto; }
code, pre, .route { font: 13px/1.5 ui-monospace, monospace; }
pre, .route { padding: 0.6rem 0.8rem; border-radius: 6px; background: var(--tint); overflow-x: auto; }
small { font-weight: normal; opacity: 0.7; }
summary { padding: 0.2rem 0; cursor: pointer; }
table { width: 100%; margin-bottom: 0.75rem; border-collapse: collapse; font-size: 14px; }
th, td { padding: 0.35rem 0.75rem 0.35rem 0; border-bottom: 1px solid var(--tint); text-align: left; vertical-align: top; }
th { width: 28%; }
th + td { width: 24%; }
@media (min-width: 60rem) {
  nav { position: fixed; inset: 0 auto 0 0; width: 17rem; overflow-y: auto; border-right: 1px solid var(--line); }
  main { margin-left: 20rem; }
}
`;
