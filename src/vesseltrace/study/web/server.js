// Talking to `vesseltrace review`, or naming the files beside a page on disk.

import { settings } from "state";

const NO_ANSWER = "the server does not answer. Is vesseltrace review still running?";

export const eyeAddress = (eye) => `eyes/${encodeURIComponent(eye.folder)}`;

/** Of the picture in an eye's folder whose name starts so, if it has one. */
export function pictureAddress(eye, stem) {
  const name = eye.pictures.split(" ").find((picture) => picture.startsWith(`${stem}.`));
  const folder = settings.served
    ? `${eyeAddress(eye)}/pictures`
    : `./${encodeURIComponent(eye.folder)}`;
  return name && `${folder}/${name}`;
}

/** With `body`, it is a POST. The error's message is fit to show. */
export async function ask(address, body) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(address, body && post).catch(() => null);
  if (!response) throw new Error(NO_ANSWER);
  const answer = await response.json().catch(() => null);
  if (response.status === 403) throw new Error("this link has expired. Open the newest one.");
  if (!response.ok || !answer)
    throw new Error(answer?.error ?? `the server answered ${response.status}`);
  return answer;
}

/** The photograph at full resolution, or null. */
export async function askPhotograph(eye) {
  try {
    const response = await fetch(`${eyeAddress(eye)}/photograph`);
    return response.ok ? await response.blob() : null;
  } catch {
    return null;
  }
}
