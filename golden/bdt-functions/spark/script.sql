-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Edges` as
select
  `Id__c` as `Id_c`,
  `A__c` as `A_c`,
  `B__c` as `B_c`,
  `N__c` as `N_c`,
  `S__c` as `S_c`,
  `T__c` as `T_c`,
  `D__c` as `D_c`,
  `E__c` as `E_c`,
  `W__c` as `W_c`,
  `X__c` as `X_c`,
  `F__c` as `F_c`
from `Edge__dll`;

create or replace temporary view `Formulas` as
select
  *,
  cast(-`A_c` + `B_c` % 2 as decimal(25, 3)) as `Commented`
from `Edges`;

create or replace temporary view `Formulas_2` as
select
  *,
  case when `A_c` >= -1 and `A_c` <= 2.5 then 'near' when `A_c` not in (7, 9) then 'far' end as `Searched`
from `Formulas`;

create or replace temporary view `Formulas_3` as
select
  *,
  case `T_c` when 'b' then 'bee' else concat(`S_c`, '!') end as `Simple`
from `Formulas_2`;

create or replace temporary view `Formulas_4` as
select
  *,
  startswith(`S_c`, 'a') as `Like_Start`
from `Formulas_3`;

create or replace temporary view `Formulas_5` as
select
  *,
  not contains(`S_c`, 'X') as `Like_Inside`
from `Formulas_4`;

create or replace temporary view `Formulas_6` as
select
  *,
  char_length(`S_c`) = 3 and substr(`S_c`, 1, 1) = 'a' and substr(`S_c`, 3, 1) = 'c' as `Like_One`
from `Formulas_5`;

create or replace temporary view `Formulas_7` as
select
  *,
  char_length(`S_c`) >= 4 and substr(`S_c`, 1, 3) = 'a%b' and substr(`S_c`, -1, 1) = 'c' as `Like_Escaped`
from `Formulas_6`;

create or replace temporary view `Formulas_8` as
select
  *,
  lower(`T_c`) = 'true' as `Like_Any_Case`
from `Formulas_7`;

create or replace temporary view `Formulas_9` as
select
  *,
  coalesce(`A_c` = `B_c`, `A_c` is null and `B_c` is null) as `Same_Or_Null`
from `Formulas_8`;

create or replace temporary view `Formulas_10` as
select
  *,
  coalesce(`F_c`, false) as `Is_True`
from `Formulas_9`;

create or replace temporary view `Formulas_11` as
select
  *,
  cast(coalesce(`A_c`, `B_c`, 0) as decimal(25, 3)) as `First_Known`
from `Formulas_10`;

create or replace temporary view `Formulas_12` as
select
  *,
  cast(case when `A_c` = `B_c` then null else `A_c` end as decimal(25, 3)) as `Unless`
from `Formulas_11`;

create or replace temporary view `Formulas_13` as
select
  *,
  case when `A_c` is null then 'unknown' else 'known' end as `Whether`
from `Formulas_12`;

create or replace temporary view `Formulas_14` as
select
  *,
  cast(ceil(`A_c`) as decimal(22, 0)) as `Up`
from `Formulas_13`;

create or replace temporary view `Formulas_15` as
select
  *,
  cast(floor(`A_c`) as decimal(22, 0)) as `Down`
from `Formulas_14`;

create or replace temporary view `Formulas_16` as
select
  *,
  cast(case when `A_c` < 0 then ceil(`A_c`) else floor(`A_c`) end as decimal(22, 0)) as `Whole`
from `Formulas_15`;

create or replace temporary view `Formulas_17` as
select
  *,
  cast(round(`A_c`, 2) as decimal(26, 4)) as `Cents`
from `Formulas_16`;

create or replace temporary view `Formulas_18` as
select
  *,
  cast(case when `A_c` > 0 then 1 when `A_c` < 0 then -1 when `A_c` = 0 then 0 end as decimal(22, 0)) as `Sign`
from `Formulas_17`;

create or replace temporary view `Formulas_19` as
select
  *,
  cast(log(exp(1), `A_c`) as decimal(28, 6)) as `Natural`
from `Formulas_18`;

create or replace temporary view `Formulas_20` as
select
  *,
  cast(log(10, `A_c`) as decimal(28, 6)) as `Common`
from `Formulas_19`;

create or replace temporary view `Formulas_21` as
select
  *,
  cast(least(least(`A_c`, `B_c`), `N_c`) as decimal(25, 3)) as `Smallest`
from `Formulas_20`;

create or replace temporary view `Formulas_22` as
select
  *,
  substr(`S_c`, 1, 2) as `Left_Part`
from `Formulas_21`;

create or replace temporary view `Formulas_23` as
select
  *,
  substr(`S_c`, -`N_c`, `N_c`) as `Right_Part`
from `Formulas_22`;

create or replace temporary view `Formulas_24` as
select
  *,
  replace(`S_c`, 'X', '') as `Without`
from `Formulas_23`;

create or replace temporary view `Formulas_25` as
select
  *,
  contains(`S_c`, `T_c`) as `Found`
from `Formulas_24`;

create or replace temporary view `Formulas_26` as
select
  *,
  date_add(`D_c`, -1) as `Earlier`
from `Formulas_25`;

create or replace temporary view `Formulas_27` as
select
  *,
  add_months(`D_c`, 1) as `Next_Month`
from `Formulas_26`;

create or replace temporary view `Formulas_28` as
select
  *,
  `W_c` + interval 7 day as `Next_Week`
from `Formulas_27`;

create or replace temporary view `Formulas_29` as
select
  *,
  `W_c` + interval -12 month as `Last_Year`
from `Formulas_28`;

create or replace temporary view `Formulas_30` as
select
  *,
  (dayofweek(`D_c`) + 5) % 7 as `Monday_Based`
from `Formulas_29`;

create or replace temporary view `Formulas_31` as
select
  *,
  cast(case when (month(`D_c`) + 2) / 3 < 0 then ceil((month(`D_c`) + 2) / 3) else floor((month(`D_c`) + 2) / 3) end as decimal(22, 0)) as `Quarter`
from `Formulas_30`;

create or replace temporary view `Formulas_32` as
select
  *,
  datediff(`D_c`, add_months(date_add(`D_c`, 1 - day(`D_c`)), 1 - month(`D_c`))) + 1 as `Day_Of_Year`
from `Formulas_31`;

create or replace temporary view `Formulas_33` as
select
  *,
  date_add(add_months(date_add(`D_c`, 1 - day(`D_c`)), 1), -1) as `Month_End`
from `Formulas_32`;

create or replace temporary view `Formulas_34` as
select
  *,
  date_add(`D_c`, -((dayofweek(`D_c`) + 5) % 7)) as `Week_Start`
from `Formulas_33`;

create or replace temporary view `Formulas_35` as
select
  *,
  add_months(date_add(`D_c`, 1 - day(`D_c`)), -((month(`D_c`) - 1) % 3)) as `Quarter_Start`
from `Formulas_34`;

create or replace temporary view `Formulas_36` as
select
  *,
  to_timestamp(add_months(date_add(`W_c`, 1 - day(`W_c`)), 1 - month(`W_c`))) as `Year_Start`
from `Formulas_35`;

create or replace temporary view `Formulas_37` as
select
  *,
  concat(substr(`D_c`, 9, 2), '/', substr(`D_c`, 6, 2), '/', substr(`D_c`, 1, 4)) as `Formatted`
from `Formulas_36`;

create or replace temporary view `Formulas_38` as
select
  *,
  year(`D_c`) as `Year_Part`
from `Formulas_37`;

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Commented` as `Commented__c`,
  `Searched` as `Searched__c`,
  `Simple` as `Simple__c`,
  `Like_Start` as `Like_Start__c`,
  `Like_Inside` as `Like_Inside__c`,
  `Like_One` as `Like_One__c`,
  `Like_Escaped` as `Like_Escaped__c`,
  `Like_Any_Case` as `Like_Any_Case__c`,
  `Same_Or_Null` as `Same_Or_Null__c`,
  `Is_True` as `Is_True__c`,
  `First_Known` as `First_Known__c`,
  `Unless` as `Unless__c`,
  `Whether` as `Whether__c`,
  `Up` as `Up__c`,
  `Down` as `Down__c`,
  `Whole` as `Whole__c`,
  `Cents` as `Cents__c`,
  `Sign` as `Sign__c`,
  `Natural` as `Natural__c`,
  `Common` as `Common__c`,
  `Smallest` as `Smallest__c`,
  `Left_Part` as `Left_Part__c`,
  `Right_Part` as `Right_Part__c`,
  `Without` as `Without__c`,
  `Found` as `Found__c`,
  `Earlier` as `Earlier__c`,
  `Next_Month` as `Next_Month__c`,
  `Next_Week` as `Next_Week__c`,
  `Last_Year` as `Last_Year__c`,
  `Monday_Based` as `Monday_Based__c`,
  `Quarter` as `Quarter__c`,
  `Day_Of_Year` as `Day_Of_Year__c`,
  `Month_End` as `Month_End__c`,
  `Week_Start` as `Week_Start__c`,
  `Quarter_Start` as `Quarter_Start__c`,
  `Year_Start` as `Year_Start__c`,
  `Formatted` as `Formatted__c`,
  `Year_Part` as `Year_Part__c`
from `Formulas_38`;
