import { join } from "node:path";
import { writeCsv } from "../csv/write.js";
import { OutputDirectory } from "../output/directory.js";
import { recogniseLegacyFitFiles, removeLegacyFitStagingDirectories } from "../output/migrations/fit-directory-0.2.js";
import type { Chart } from "../report/figures/common/chart.js";
import { createFitChart } from "../report/figures/fit.js";
import { type FigureFormat, writeFigure } from "../report/figures/write-figure.js";
import type { FitOutputs, FitPlot } from "./fitted-model.js";

const INDEX_FILE = ".plim-fit";

export interface OutputOptions {
  formats: FigureFormat[];
  /** The data files of the fit, which are never replaced. */
  inputPaths: string[];
  overwrite: boolean;
  onMessage(message: string): void;
}

function createChart(caption: string, { layers, axes }: FitPlot): Chart {
  const titles = { x: axes.x.name, y: axes.y.name, value: axes.colour?.name };
  const dateAxes = (["x", "y"] as const).filter((axis) => axes[axis].type === "date");
  return createFitChart({ caption, panels: [""] }, [layers], titles, dateAxes);
}

/** Replaces the earlier fit in `directory`, and reports each file that is written or removed. */
export async function writeOutputs(directory: string, outputs: FitOutputs, options: OutputOptions): Promise<void> {
  const { tables, caption, plot } = outputs;
  const { formats, inputPaths, overwrite, onMessage } = options;
  const { writtenFiles, removedFiles } = await new OutputDirectory(directory, INDEX_FILE).commit({
    async stage(stagingDirectory) {
      for (const [file, { header, rows }] of Object.entries(tables))
        writeCsv(join(stagingDirectory, file), header, rows);
      await writeFigure(stagingDirectory, "fit", createChart(caption, plot), formats);
      return undefined;
    },
    recogniseFiles: async () => recogniseLegacyFitFiles(directory),
    inputPaths,
    overwrite,
    onMessage,
  });
  removeLegacyFitStagingDirectories(directory);
  for (const file of removedFiles) onMessage(`removed ${join(directory, file)}, which belonged to the earlier fit`);
  for (const file of writtenFiles) onMessage(`wrote ${join(directory, file)}`);
}
