// An address names its project, as in /projects/staging/jobs. Without that it is in the key's first project.

export function projectHome(project: string): string {
  return `/projects/${project}`;
}

export function projectInAddress(): string | undefined {
  return /^\/projects\/([\w-]+)/.exec(location.pathname)?.[1];
}

export function chooseProject(projects: string[]): string {
  return projectInAddress() ?? (projects.includes("default") ? "default" : projects[0]!);
}
