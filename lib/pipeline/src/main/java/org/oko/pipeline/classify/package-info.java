/** Turns a frame into a flow key and finds the rules that match it. The switch and the offline runner share this. */
package org.oko.pipeline.classify;
