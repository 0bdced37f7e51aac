// What a user's file gets for "zod": plim's own copy, so that its validators are ones that plim can read.
export * from "zod";
export { default } from "zod";
