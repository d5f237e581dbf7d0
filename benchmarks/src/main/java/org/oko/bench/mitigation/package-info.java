/** How fast a flood is stopped, beside FastNetMon, and what floods cost the controller. */
package org.oko.bench.mitigation;
