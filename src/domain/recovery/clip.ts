export { headWithin, tailWithin } from "../text/clip.ts";
