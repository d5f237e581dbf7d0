import { whoami } from './api/restconf';
import { type Survey, survey } from './coverage';
import { type Live, OFTEN, ONCE, useLive } from './live';

type Caller = Awaited<ReturnType<typeof whoami>>;

let known: Caller | undefined;

const caller = async () => known ??= await whoami();

/** Who has logged in. Until that is known a page asks for nothing, since a tenant's user may reach so little. */
export const useCaller = (): Live<Caller> => useLive(caller, null, known ? ONCE : OFTEN);

/** The survey is the operator's. For a tenant's user it has no data, and only says whether the controller answers. */
export const useSurvey = () =>
  useLive(async () => (await caller()).tenant ? void await whoami() : survey(), null) as Live<Survey>;
