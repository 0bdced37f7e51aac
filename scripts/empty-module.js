// The bundles substitute this for the Vega packages that no figure uses.
export {};
